-- An LCD file's reports in metric units, still on local standard time.
with reports as (
    select
        lcd_values.* exclude (is_metric),
        station_keys.station_key,
        lcd_stations.is_metric,
        coalesce(lcd_values.report_type, case minute(lcd_values.local_time)
            when lcd_stations.routine_minute then 'FM-15' when 0 then 'FM-12' else 'FM-16'
        end) as kind,
        -- Layers come lowest first, as COVER:oktas base.
        lcd_number(regexp_extract(lcd_values.sky, '(?:BKN|OVC|VV)(?::\d+)?S? ([\d.,]+)', 1)) as ceiling_hundreds,
        coalesce(lcd_values.present_weather, '') as phenomena
    from lcd_values
    inner join lcd_stations on lcd_values.station = lcd_stations.station
    inner join station_keys on lcd_values.station = station_keys.station
)

select
    station_key as station,
    local_time,
    utc_ddhhmm,
    strftime(local_time, '%Y-%m') as month,
    kind = 'FM-12' as is_synoptic,
    kind in ('FM-15', 'SY-MT', 'SAO', 'AUTO') as is_routine,
    round(if(is_metric, temperature, (temperature - 32) / 1.8), 1) as temperature_c,
    humidity as humidity_pct,
    round(wind_speed * if(is_metric, 1, 0.44704), 1) as wind_speed_ms,
    round(wind_gust * if(is_metric, 1, 0.44704), 1) as wind_gust_ms,
    -- Version 1 gives calm wind the direction 0, and version 2 none.
    case when wind_speed > 0 then within(wind_direction, 1, 360) end as wind_direction_deg,
    round(visibility * if(is_metric, 1, 1.609344), 3) as visibility_km,
    round(if(is_trace, 0, precipitation) * if(is_metric, 1, 25.4), 3) as precipitation_mm,
    is_trace,
    case
        when regexp_matches(sky, 'OVC|VV') then 8
        when contains(sky, 'BKN') then 7
        when contains(sky, 'SCT') then 4
        when contains(sky, 'FEW') then 2
        when regexp_matches(sky, 'CLR|SKC') then 0
    end as cloud_oktas,
    round(ceiling_hundreds * if(is_metric, 100, 30.48)) as ceiling_m,
    contains(phenomena, 'TS') as is_thunder,
    regexp_matches(phenomena, 'RA|DZ') as is_rain,
    regexp_matches(phenomena, 'SN|SG|PL') as is_snow,
    contains(phenomena, 'FZ') as is_freezing,
    regexp_matches(phenomena, 'FG|BR') as is_fog,
    present_weather
from reports
