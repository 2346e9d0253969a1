-- The weather as it was known at each report, and at each hour of a long gap. Unlike weather_hourly, this uses only the
-- past: across a short gap it carries the last value forward, where that table interpolates.
-- Reads: weather, weather_gaps
with long_gaps as (
    select
        airport,
        hour * 60 as known_at,
        max(long_value) filter (measure = 'temperature_c') as temperature_c,
        max(long_value) filter (measure = 'humidity_pct') as humidity_pct,
        max(long_value) filter (measure = 'wind_speed_ms') as wind_speed_ms,
        max(long_value) filter (measure = 'visibility_km') as visibility_km,
        max(long_value) filter (measure = 'precipitation_mm') as precipitation_mm,
        max(long_value) filter (measure = 'cloud_oktas') as cloud_oktas
    from weather_gaps
    where hour - last_hour > short_gap_hours() and long_value is not null
    group by airport, hour
),

reports as (
    select
        *,
        minute_of(observed_utc) as known_at
    from weather
),

changes as (
    select
        hash(coalesce(reports.airport, long_gaps.airport)) as by_airport,
        coalesce(reports.known_at, long_gaps.known_at)::integer as known_at,
        reports.known_at as reported_at,
        if(reports.known_at is null, null, {
            'wind_direction_deg': reports.wind_direction_deg, 'wind_gust_ms': reports.wind_gust_ms,
            'ceiling_m': reports.ceiling_m, 'is_thunder': reports.is_thunder, 'is_rain': reports.is_rain,
            'is_snow': reports.is_snow, 'is_freezing': reports.is_freezing, 'is_fog': reports.is_fog
        }) as conditions,
        coalesce(reports.temperature_c, long_gaps.temperature_c) as temperature_c,
        coalesce(reports.humidity_pct, long_gaps.humidity_pct) as humidity_pct,
        coalesce(reports.wind_speed_ms, long_gaps.wind_speed_ms) as wind_speed_ms,
        coalesce(reports.visibility_km, long_gaps.visibility_km) as visibility_km,
        coalesce(reports.precipitation_mm, long_gaps.precipitation_mm) as precipitation_mm,
        coalesce(reports.cloud_oktas, long_gaps.cloud_oktas) as cloud_oktas
    from reports
    full join long_gaps on reports.airport = long_gaps.airport and reports.known_at = long_gaps.known_at
),

carried as (
    select
        by_airport,
        known_at,
        max(reported_at) over by_time as reported_at,
        lead(known_at) over by_time as next_at,
        last_value(conditions ignore nulls) over recent as conditions,
        last_value(temperature_c ignore nulls) over recent as temperature_c,
        last_value(humidity_pct ignore nulls) over recent as humidity_pct,
        last_value(wind_speed_ms ignore nulls) over recent as wind_speed_ms,
        last_value(visibility_km ignore nulls) over recent as visibility_km,
        last_value(precipitation_mm ignore nulls) over recent as precipitation_mm,
        last_value(cloud_oktas ignore nulls) over recent as cloud_oktas
    from changes
    window
        by_time as (partition by by_airport order by known_at),
        recent as (by_time range between (short_gap_hours() + 1) * 60 - 1 preceding and current row)  -- noqa: PRS
)

select
    by_airport,
    struct_insert(
        conditions,
        since := known_at,
        reported_at := reported_at,
        temperature_c := temperature_c,
        humidity_pct := humidity_pct,
        wind_speed_ms := wind_speed_ms,
        visibility_km := visibility_km,
        precipitation_mm := precipitation_mm,
        cloud_oktas := cloud_oktas,
        weather_severity := severity(wind_speed_ms, precipitation_mm, visibility_km, humidity_pct)::float
    ) as state
from carried
union all by name
-- A long gap's first fill comes within five hours. If nothing has come by then, an empty row marks the weather unknown.
select
    by_airport,
    { 'since': known_at + 300 } as state
from carried
where coalesce(next_at - known_at > 300, true)
