-- The last observed value of each measure in each hour. An hour is named after its end.
with reports as (
    select
        airport,
        observed_utc,
        (minute_of(observed_utc) + 59) // 60 as hour,
        temperature_c,
        humidity_pct,
        wind_speed_ms,
        visibility_km,
        precipitation_mm,
        cloud_oktas,
        bool_or(
            is_thunder or is_snow or is_freezing
            or wind_speed_ms >= 12 or visibility_km < 1.6 or precipitation_mm >= 2.5
        ) over (partition by airport, hour) as is_extreme
    from weather
)

select
    airport,
    measure,
    hour,
    arg_max(value, observed_utc) as value,
    coalesce(bool_or(is_extreme), false) as is_extreme
from reports
unpivot (
    value for measure in (temperature_c, humidity_pct, wind_speed_ms, visibility_km, precipitation_mm, cloud_oktas)
)
group by airport, measure, hour
