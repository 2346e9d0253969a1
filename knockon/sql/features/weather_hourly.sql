-- Every hour from an airport's first report of the month to its last. A station that is silent across the month's
-- edge gets its hours up to that edge.
-- Reads: weather, weather_gaps, weather_hours
-- Variables: span_end, span_start, weather_gaps
with fills as (
    select
        airport,
        measure,
        hour,
        next_hour - last_hour - 1 <= if(
            has_papers_gaps() or long_fill = 'neighbour', short_gap_hours(), interpolated_gap_hours()
        ) as is_interpolated,
        if(is_interpolated, linear_value, long_value) as value,
        if(is_interpolated, 'linear', long_fill) as fill
    from weather_gaps
),

filled as (
    select
        airport,
        hour,
        any_value(value) filter (measure = 'temperature_c') as temperature_c,
        any_value(fill) filter (measure = 'temperature_c') as temperature_fill,
        any_value(value) filter (measure = 'humidity_pct') as humidity_pct,
        any_value(fill) filter (measure = 'humidity_pct') as humidity_fill,
        any_value(value) filter (measure = 'wind_speed_ms') as wind_speed_ms,
        any_value(fill) filter (measure = 'wind_speed_ms') as wind_speed_fill,
        any_value(value) filter (measure = 'visibility_km') as visibility_km,
        any_value(fill) filter (measure = 'visibility_km') as visibility_fill,
        any_value(value) filter (measure = 'precipitation_mm') as precipitation_mm,
        any_value(fill) filter (measure = 'precipitation_mm') as precipitation_fill,
        any_value(value) filter (measure = 'cloud_oktas') as cloud_oktas,
        any_value(fill) filter (measure = 'cloud_oktas') as cloud_fill
    from fills
    group by airport, hour
),

stations as (
    select distinct
        airport,
        utc_offset
    from weather
),

spans as (
    select
        weather_hours.airport,
        greatest(
            min(weather_hours.hour), (minute_of(span_start()::timestamp) - any_value(stations.utc_offset)) // 60 + 1
        ) as first_hour,
        least(
            max(weather_hours.hour), (minute_of(span_end()::timestamp) - any_value(stations.utc_offset)) // 60
        ) as last_hour
    from weather_hours
    inner join stations on weather_hours.airport = stations.airport
    group by weather_hours.airport
),

hours as (
    select
        airport,
        unnest(range(first_hour, last_hour + 1)) as hour
    from spans
)

select
    hours.airport,
    timestamp_of(hours.hour * 60) as hour_utc,
    coalesce(actual.temperature_c, filled.temperature_c) as temperature_c,
    if(actual.temperature_c is null, coalesce(filled.temperature_fill, 'missing'), 'observed') as temperature_fill,
    coalesce(actual.humidity_pct, filled.humidity_pct) as humidity_pct,
    if(actual.humidity_pct is null, coalesce(filled.humidity_fill, 'missing'), 'observed') as humidity_fill,
    coalesce(actual.wind_speed_ms, filled.wind_speed_ms) as wind_speed_ms,
    if(actual.wind_speed_ms is null, coalesce(filled.wind_speed_fill, 'missing'), 'observed') as wind_speed_fill,
    coalesce(actual.visibility_km, filled.visibility_km) as visibility_km,
    if(actual.visibility_km is null, coalesce(filled.visibility_fill, 'missing'), 'observed') as visibility_fill,
    coalesce(actual.precipitation_mm, filled.precipitation_mm) as precipitation_mm,
    if(
        actual.precipitation_mm is null, coalesce(filled.precipitation_fill, 'missing'), 'observed'
    ) as precipitation_fill,
    coalesce(actual.cloud_oktas, filled.cloud_oktas) as cloud_oktas,
    if(actual.cloud_oktas is null, coalesce(filled.cloud_fill, 'missing'), 'observed') as cloud_fill
from hours
left join weather_hours as actual on hours.airport = actual.airport and hours.hour = actual.hour
left join filled on hours.airport = filled.airport and hours.hour = filled.hour
