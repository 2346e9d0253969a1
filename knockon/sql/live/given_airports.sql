-- The airports at either end of the flights to forecast.
-- Reads: given_flights
select distinct unnest([origin, dest]) as code
from given_flights
order by code
