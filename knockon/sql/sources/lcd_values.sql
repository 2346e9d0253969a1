-- The reports in an LCD file, as numbers in the file's own units. Daily and monthly summaries are left out: version 2
-- stamps them at 00:00, where a join on time would see the whole day ahead.
select
    file_rows.stamp,
    -- A spreadsheet takes a version 1 id for a number, and may give it decimals or thousands marks.
    coalesce(regexp_replace(upper(tidy(file_rows.station)), '[.,]00?$|\W(\d{3})', '\1', 'g'), '') as station,
    file_days.day + to_minutes(coalesce(
        colon_clock(file_rows.stamp),
        round(within(lcd_number(file_rows.stamp), 30000, 80000) % 1 * 1440)::integer,  -- a spreadsheet's day number
        0
    )) as local_time,
    regexp_matches(file_rows.stamp, '(Z|[-+]\d\d:\d\d)\s*$') as has_time_zone,
    lcd_number(file_rows.latitude) as latitude,
    lcd_number(file_rows.longitude) as longitude,
    upper(tidy(file_rows.report_type)) as report_type,
    nullif(regexp_extract(file_rows.remarks, '(?:METAR|SPECI) (?:COR )?([A-Z0-9]{4}) ', 1), '') as icao,
    nullif(regexp_extract(file_rows.remarks, ' (\d{6})Z', 1), '')::integer as utc_ddhhmm,
    coalesce(
        is_hectopascals(file_rows.station_pressure),
        is_hectopascals(file_rows.altimeter),
        is_hectopascals(file_rows.sea_level_pressure)
    ) as is_metric,
    lcd_number(file_rows.temperature) as temperature,
    lcd_number(file_rows.humidity) as humidity,
    lcd_number(file_rows.wind_speed) as wind_speed,
    lcd_number(file_rows.wind_gust) as wind_gust,
    lcd_number(file_rows.wind_direction) as wind_direction,
    lcd_number(file_rows.visibility) as visibility,
    lcd_number(file_rows.precipitation) as precipitation,
    coalesce(upper(tidy(file_rows.precipitation)) in ('T', 'TS'), false) as is_trace,
    upper(tidy(file_rows.sky)) as sky,
    upper(tidy(file_rows.present_weather)) as present_weather
from file_rows
left join file_days on day_text(file_rows.stamp) = file_days.day_text
where
    file_rows.damaged_line is null
    and tidy(file_rows.stamp) is not null
    and coalesce(upper(tidy(file_rows.report_type)), '') not in ('SOD', 'SOM', 'REPORT_TYPE')
    and (
        coalesce(
            lcd_number(file_rows.temperature), lcd_number(file_rows.wind_speed), lcd_number(file_rows.visibility),
            lcd_number(file_rows.humidity), lcd_number(file_rows.precipitation)
        ) is not null
        or contains(file_rows.sky, ':')
        or contains(file_rows.present_weather, '|')
    )
