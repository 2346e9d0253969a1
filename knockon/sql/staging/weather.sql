-- The reports with their impossible measures blanked, and each one's own share of the rain.
-- Reads: distinct_reports
-- Variables: span_end, span_start
select
    * replace (
        within_bounds(temperature_c, 'temperature_c') as temperature_c,
        within_bounds(humidity_pct, 'humidity_pct') as humidity_pct,
        within_bounds(wind_speed_ms, 'wind_speed_ms') as wind_speed_ms,
        within_bounds(wind_gust_ms, 'wind_gust_ms') as wind_gust_ms,
        within_bounds(visibility_km, 'visibility_km') as visibility_km,
        -- A report gives the hour's running total, and some stations file three routine ones an hour.
        case
            when not (is_routine and is_in_bounds(precipitation_mm, 'precipitation_mm')) then null
            when rain_earlier_in_hour > 0 then round(clamp(precipitation_mm - rain_earlier_in_hour, 0, 1000), 3)
            else precipitation_mm
        end as precipitation_mm,
        if(is_trace is null, null, is_routine and is_trace) as is_trace
    ),
    timestamp_of(observed) as observed_utc,
    nullif(concat_ws(
        ' ',
        impossible_entry(temperature_c, 'temperature_c'),
        impossible_entry(humidity_pct, 'humidity_pct'),
        impossible_entry(wind_speed_ms, 'wind_speed_ms'),
        impossible_entry(visibility_km, 'visibility_km'),
        impossible_entry(precipitation_mm, 'precipitation_mm')
    ), '') as impossible_values,
    not is_in_span(timestamp_of(observed + utc_offset)) as is_margin
from distinct_reports
