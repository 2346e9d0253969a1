-- The TAFs that can be in force at a live forecast's cutoffs. Where the user's files and the warehouse both have a TAF,
-- the file's is kept.
-- Reads: file_weather_forecasts, stored_weather_forecasts
-- Variables: as_of, first_cutoff, span_start
with groups as (
    select
        *,
        1 + is_margin::integer as preference
    from stored_weather_forecasts
    union all by name
    select
        *,
        0 as preference
    from file_weather_forecasts
)

select * exclude (preference)
from groups
where minute_of(issued_utc) between earliest_cutoff() - taf_hours() * 60 and as_of()
qualify preference = min(preference) over (partition by airport, issued_utc)
