-- The stored flights' airports, with their names and places.
-- Reads: daily_airports, named_airports
select
    *,
    code as airport
from named_airports
semi join daily_airports on named_airports.code = daily_airports.airport
