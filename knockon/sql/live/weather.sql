-- The reports up to the moment of a live forecast. Where the user's files and the warehouse both have a report, the
-- file's is kept.
-- Reads: file_weather, stored_weather
-- Variables: as_of, weather_since
with reports as (
    select
        *,
        true as is_stored
    from stored_weather
    union all by name
    select
        *,
        false as is_stored
    from file_weather
)

select * exclude (is_stored)
from reports
where observed_utc between getvariable('weather_since') and getvariable('as_of')
qualify row_number() over (partition by airport, observed_utc order by is_stored, is_margin) = 1
