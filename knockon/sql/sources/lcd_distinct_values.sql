-- What each distinct value in an LCD file means, in the file's own units.
-- Reads: distinct_values
with tidied as (
    select * replace (upper(tidy(sky)) as sky, upper(tidy(present_weather)) as present_weather)
    from distinct_values
)

select
    -- A spreadsheet takes a version 1 id for a number, and may give it decimals or thousands marks.
    coalesce(regexp_replace(upper(tidy(station)), '[.,]00?$|\W(\d{3})', '\1', 'g'), '') as station,
    lcd_number(latitude) as latitude,
    lcd_number(longitude) as longitude,
    upper(tidy(report_type)) as report_type,
    is_hectopascals(station_pressure) as station_pressure,
    is_hectopascals(altimeter) as altimeter,
    is_hectopascals(sea_level_pressure) as sea_level_pressure,
    lcd_number(temperature) as temperature,
    lcd_number(humidity) as humidity,
    lcd_number(wind_speed) as wind_speed,
    lcd_number(wind_gust) as wind_gust,
    lcd_number(wind_direction) as wind_direction,
    lcd_number(visibility) as visibility,
    {
        'precipitation': lcd_number(precipitation),
        'is_trace': coalesce(upper(tidy(precipitation)) in ('T', 'TS'), false)
    } as precipitation,
    {
        'has_sky': contains(sky, ':'),
        -- Layers come lowest first, as COVER:oktas base.
        'ceiling_hundreds': lcd_number(regexp_extract(sky, '(?:BKN|OVC|VV)(?::\d+)?S? ([\d.,]+)', 1)),
        'cloud_oktas': case
            when regexp_matches(sky, 'OVC|VV') then 8
            when contains(sky, 'BKN') then 7
            when contains(sky, 'SCT') then 4
            when contains(sky, 'FEW') then 2
            when regexp_matches(sky, 'CLR|SKC') then 0
        end
    } as sky,
    {
        'present_weather': present_weather,
        'is_thunder': coalesce(contains(present_weather, 'TS'), false),
        'is_rain': coalesce(regexp_matches(present_weather, 'RA|DZ'), false),
        'is_snow': coalesce(regexp_matches(present_weather, 'SN|SG|PL'), false),
        'is_freezing': coalesce(contains(present_weather, 'FZ'), false),
        'is_fog': coalesce(regexp_matches(present_weather, 'FG|BR'), false)
    } as present_weather
from tidied
