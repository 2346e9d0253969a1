-- The airports at either end of any flight.
-- Reads: flights
with routes as (
    select distinct
        origin,
        dest
    from flights
)

select distinct unnest([origin, dest]) as airport
from routes
order by airport
