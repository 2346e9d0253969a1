-- Each report, and each hour of a long gap, stored by airport and time. Unlike weather_hourly, this uses only the past.
-- Reads: weather, weather_gaps
with reports as (
    select
        *,
        hash(airport) as by_airport,
        minute_of(observed_utc) as known_at
    from weather
),

-- Where routine reports come three times an hour, the hour's rain is this one's and that of the two before it.
wet_reports as (
    select
        by_airport,
        known_at,
        precipitation_mm,
        unnest([known_at // 60, known_at // 60 + 1]) as reaches_hour
    from reports
    where precipitation_mm > 0
),

earlier_rain as (
    select
        reports.by_airport,
        reports.known_at,
        sum(as_decimal(wet_reports.precipitation_mm)) as precipitation_mm
    from reports
    inner join wet_reports
        on reports.by_airport = wet_reports.by_airport and reports.known_at // 60 = wet_reports.reaches_hour
    where reports.precipitation_mm is not null and reports.known_at - wet_reports.known_at between 1 and 45
    group by all
),

long_gaps as (
    select
        hash(airport) as by_airport,
        hour * 60 as known_at,
        max(long_value) filter (measure = 'temperature_c') as temperature_c,
        max(long_value) filter (measure = 'humidity_pct') as humidity_pct,
        max(long_value) filter (measure = 'wind_speed_ms') as wind_speed_ms,
        max(long_value) filter (measure = 'visibility_km') as visibility_km,
        max(long_value) filter (measure = 'precipitation_mm') as precipitation_mm,
        max(long_value) filter (measure = 'cloud_oktas') as cloud_oktas
    from weather_gaps
    where hour - last_hour > short_gap_hours() and long_value is not null
    group by all
)

select
    by_airport,
    known_at::integer as known_at,
    if(reports.observed_utc is null, null, {
        'wind_direction_deg': reports.wind_direction_deg, 'wind_gust_ms': reports.wind_gust_ms,
        'ceiling_m': reports.ceiling_m, 'is_thunder': reports.is_thunder, 'is_rain': reports.is_rain,
        'is_snow': reports.is_snow, 'is_freezing': reports.is_freezing, 'is_fog': reports.is_fog
    }) as conditions,
    coalesce(reports.temperature_c, long_gaps.temperature_c) as temperature_c,
    coalesce(reports.humidity_pct, long_gaps.humidity_pct) as humidity_pct,
    coalesce(reports.wind_speed_ms, long_gaps.wind_speed_ms) as wind_speed_ms,
    coalesce(reports.visibility_km, long_gaps.visibility_km) as visibility_km,
    coalesce(
        reports.precipitation_mm + earlier_rain.precipitation_mm::float,
        reports.precipitation_mm,
        long_gaps.precipitation_mm
    ) as precipitation_mm,
    coalesce(reports.cloud_oktas, long_gaps.cloud_oktas) as cloud_oktas
from reports
left join earlier_rain using (by_airport, known_at)
full join long_gaps using (by_airport, known_at)
order by by_airport, known_at
