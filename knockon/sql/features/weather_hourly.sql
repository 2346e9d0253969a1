-- Every hour from an airport's first report of the month to its last. A station that is silent across the month's
-- edge gets its hours up to that edge.
with filled as (
    select
        airport,
        measure,
        hour,
        value,
        'observed' as fill
    from weather_hours
    union all
    select
        airport,
        measure,
        hour,
        if(next_hour - last_hour - 1 <= short_gap_hours(), linear_value, long_value) as value,
        if(next_hour - last_hour - 1 <= short_gap_hours(), 'linear', long_fill) as fill
    from weather_gaps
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
    moment_of(hours.hour * 60) as hour_utc,
    max(filled.value) filter (filled.measure = 'temperature_c') as temperature_c,
    coalesce(max(filled.fill) filter (filled.measure = 'temperature_c'), 'missing') as temperature_fill,
    max(filled.value) filter (filled.measure = 'humidity_pct') as humidity_pct,
    coalesce(max(filled.fill) filter (filled.measure = 'humidity_pct'), 'missing') as humidity_fill,
    max(filled.value) filter (filled.measure = 'wind_speed_ms') as wind_speed_ms,
    coalesce(max(filled.fill) filter (filled.measure = 'wind_speed_ms'), 'missing') as wind_speed_fill,
    max(filled.value) filter (filled.measure = 'visibility_km') as visibility_km,
    coalesce(max(filled.fill) filter (filled.measure = 'visibility_km'), 'missing') as visibility_fill,
    max(filled.value) filter (filled.measure = 'precipitation_mm') as precipitation_mm,
    coalesce(max(filled.fill) filter (filled.measure = 'precipitation_mm'), 'missing') as precipitation_fill,
    max(filled.value) filter (filled.measure = 'cloud_oktas') as cloud_oktas,
    coalesce(max(filled.fill) filter (filled.measure = 'cloud_oktas'), 'missing') as cloud_fill
from hours
left join filled on hours.airport = filled.airport and hours.hour = filled.hour
group by hours.airport, hours.hour
