-- The rows of weather with their measures as reported. A rare impossible value is a sensor's error and stays blank.
-- Where an airport has many, a column is probably in other units, so they are put back for the check to find.
-- Reads: key_counts
with flagged as (
    select
        *,
        count(impossible_values) over airport_month >= greatest(5, 0.1 * count(*) over airport_month) as has_many,
        if(has_many, impossible_values, null) as restored
    from key_counts
    window airport_month as (partition by hash(airport))
)

select
    *,
    coalesce(temperature_c, impossible_value(restored, 'temperature_c')) as reported_temperature_c,
    coalesce(humidity_pct, impossible_value(restored, 'humidity_pct')) as reported_humidity_pct,
    coalesce(wind_speed_ms, impossible_value(restored, 'wind_speed_ms')) as reported_wind_speed_ms,
    coalesce(visibility_km, impossible_value(restored, 'visibility_km')) as reported_visibility_km,
    coalesce(precipitation_mm, impossible_value(restored, 'precipitation_mm')) as reported_precipitation_mm
from flagged
