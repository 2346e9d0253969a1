-- The reports in an LCD file, as numbers in the file's own units. Daily and monthly summaries are left out: version 2
-- stamps them at 00:00, where a join on time would see the whole day ahead.
with parsed as materialized (
    select
        stamp,
        -- A spreadsheet takes a version 1 id for a number, and may give it decimals or thousands marks.
        coalesce(regexp_replace(upper(tidy(station)), '[.,]00?$|\W(\d{3})', '\1', 'g'), '') as station,
        day + to_minutes(case
            when stamp like '____-__-__T__:__:00'
                then try_cast(stamp[12:13] as integer) * 60 + try_cast(stamp[15:16] as integer)
            when contains(stamp, ':') then coalesce(colon_clock(stamp), 0)
            -- A spreadsheet's day number.
            else coalesce(round(within(lcd_number(stamp), 30000, 80000) % 1 * 1440)::integer, 0)
        end) as local_time,
        regexp_matches(stamp, '(Z|[-+]\d\d:\d\d)\s*$') as has_time_zone,
        lcd_number(latitude) as latitude,
        lcd_number(longitude) as longitude,
        upper(tidy(report_type)) as report_type,
        nullif(regexp_extract(remarks, '(?:METAR|SPECI) (?:COR )?([A-Z0-9]{4}) ', 1), '') as icao,
        nullif(regexp_extract(remarks, ' (\d{6})Z', 1), '')::integer as utc_ddhhmm,
        coalesce(
            is_hectopascals(station_pressure),
            is_hectopascals(altimeter),
            is_hectopascals(sea_level_pressure)
        ) as is_metric,
        lcd_number(temperature) as temperature,
        lcd_number(humidity) as humidity,
        lcd_number(wind_speed) as wind_speed,
        lcd_number(wind_gust) as wind_gust,
        lcd_number(wind_direction) as wind_direction,
        lcd_number(visibility) as visibility,
        lcd_number(precipitation) as precipitation,
        coalesce(upper(tidy(precipitation)) in ('T', 'TS'), false) as is_trace,
        upper(tidy(sky)) as sky,
        upper(tidy(present_weather)) as present_weather
    from file_rows
    left join file_days on day_text(stamp) = day_text
    where damaged_line is null and trimmed(stamp) is not null
)

select *
from parsed
where
    coalesce(report_type, '') not in ('SOD', 'SOM', 'REPORT_TYPE')
    and (
        coalesce(temperature, wind_speed, visibility, humidity, precipitation) is not null
        or contains(sky, ':')
        or contains(present_weather, '|')
    )
