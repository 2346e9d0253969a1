-- The last observed value of each measure in each hour, and the hour's rain. An hour is named after its end.
-- Reads: weather
with hours as (
    select
        airport,
        (minute_of(observed_utc) + 59) // 60 as hour,
        arg_max(temperature_c, observed_utc) as temperature_c,
        arg_max(humidity_pct, observed_utc) as humidity_pct,
        arg_max(wind_speed_ms, observed_utc) as wind_speed_ms,
        arg_max(visibility_km, observed_utc) as visibility_km,
        sum(as_decimal(precipitation_mm))::float as precipitation_mm,
        arg_max(cloud_oktas, observed_utc) as cloud_oktas,
        coalesce(
            bool_or(is_thunder or is_snow or is_freezing or wind_speed_ms >= 12 or visibility_km < 1.6)
            or sum(as_decimal(precipitation_mm)) >= 2.5, false
        ) as is_extreme
    from weather
    group by airport, hour
)

select
    *,
    -- A bit for each measure that was observed.
    (temperature_c is not null)::integer + 2 * (humidity_pct is not null)::integer
    + 4 * (wind_speed_ms is not null)::integer + 8 * (visibility_km is not null)::integer
    + 16 * (precipitation_mm is not null)::integer + 32 * (cloud_oktas is not null)::integer as observed
from hours
where observed > 0
