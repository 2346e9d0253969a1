-- The features of the flights that TFT-DCP needs, each with its index in the arrays.
-- Reads: features, needed_flights
-- Variables: only_horizon
select
    features.*,
    needed_flights.flight_index,
    needed_flights.tail
from features
inner join needed_flights
    on
        flight_id(features.flight_date, features.carrier, features.flight_number, features.origin, features.dest)
        = needed_flights.flight_id
where coalesce(features.horizon_min = getvariable('only_horizon'), true)
