-- The months that have flights.
-- Reads: flights
with days as (
    select distinct flight_date from flights
)

select distinct strftime(flight_date, '%Y-%m') as month
from days
order by month
