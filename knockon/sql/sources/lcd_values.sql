-- The reports in LCD files, with their times. Daily and monthly summaries are left out: version 2 stamps them at
-- 00:00, where a join on time would see the whole day ahead.
-- Reads: file_days, lcd_rows
with reports as (
    select
        *,
        timestamp_day(stamp) as day_text,
        try_cast(if(is_iso_timestamp(stamp), stamp, null) as timestamp) as plain_time
    from lcd_rows
    where
        damaged_line is null
        and if(is_iso_timestamp(stamp), true, trimmed(stamp) is not null)
        and coalesce(report_type, '') not in ('SOD', 'SOM', 'REPORT_TYPE')
        and (
            coalesce(temperature, wind_speed, visibility, humidity, precipitation) is not null
            or has_sky
            or contains(present_weather, '|')
        )
)

select
    reports.* exclude (
        stamp, remarks, damaged_line, station_pressure, altimeter, sea_level_pressure, has_sky, day_text, plain_time
    ),
    case
        when plain_time is not null then plain_time
        when contains(stamp, ':') then day + to_minutes(coalesce(colon_clock(stamp), 0))
        -- A spreadsheet's day number.
        else day + to_minutes(coalesce(round(within(lcd_number(stamp), 30000, 80000) % 1 * 1440)::integer, 0))
    end as local_time,
    case
        when plain_time is not null then null
        when day is null or regexp_matches(stamp, '(Z|[-+]\d\d:\d\d)\s*$') then stamp
    end as unreadable_stamp,
    nullif(regexp_extract(remarks, '(?:METAR|SPECI) (?:COR )?([A-Z0-9]{4}) ', 1), '') as icao,
    nullif(regexp_extract(remarks, ' (\d{6})Z', 1), '')::integer as utc_ddhhmm,
    coalesce(station_pressure, altimeter, sea_level_pressure) as is_metric
from reports
left join file_days using (file, day_text)
