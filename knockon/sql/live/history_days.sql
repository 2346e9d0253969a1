-- How many days of flights there are from before the forecast's own days and their eve.
-- Reads: recent_flights
-- Variables: span_start
select count(distinct flight_date) as days
from recent_flights
where flight_date < span_start() - 1
