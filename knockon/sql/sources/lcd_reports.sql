-- LCD files' reports in metric units, still on local standard time.
-- Reads: lcd_stations, lcd_values, station_keys
with reports as (
    select
        lcd_values.* exclude (is_metric),
        station_keys.station_key,
        lcd_stations.is_metric,
        coalesce(lcd_values.report_type, case minute(lcd_values.local_time)
            when lcd_stations.routine_minute then 'FM-15' when 0 then 'FM-12' else 'FM-16'
        end) as kind
    from lcd_values
    inner join lcd_stations using (file, station)
    inner join station_keys using (file, station)
)

select
    file,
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
    cloud_oktas,
    round(ceiling_hundreds * if(is_metric, 100, 30.48)) as ceiling_m,
    is_thunder,
    is_rain,
    is_snow,
    is_freezing,
    is_fog,
    present_weather
from reports
