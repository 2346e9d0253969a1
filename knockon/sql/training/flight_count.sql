-- How many flights the days have.
-- Reads: flights
-- Variables: span_end, span_start
select count(*) as flights
from flights
where is_in_span(flight_date)
