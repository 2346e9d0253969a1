-- The days that have flights.
-- Reads: flights
select distinct flight_date
from flights
order by flight_date
