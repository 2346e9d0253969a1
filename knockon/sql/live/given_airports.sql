-- The airports at either end of the flights to forecast, of those that are listed.
-- Reads: given_flights, listed_airports
select code
from listed_airports
where code in (select unnest([given_flights.origin, given_flights.dest]) from given_flights)
order by code
