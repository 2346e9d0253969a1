-- The first of the past week's days that the file or the warehouse has flights on.
-- Reads: given_flights, known_history
-- Variables: span_start
with days as (
    select flight_date from given_flights
    union all
    select flight_date from known_history
)

select
    least(span_start(), min(flight_date)) as first_day,
    first_day < span_start() as has_earlier_days
from days
where flight_date >= span_start() - offset_days()
