-- The features of the flights to forecast, with their tails. A what-if needs them by aircraft and then by time.
-- Reads: features, given_flights
select
    features.*,
    given_flights.tail
from features
inner join given_flights using (flight_date, carrier, flight_number, origin, dest)
order by carrier, given_flights.tail, features.sched_dep_utc, flight_date, flight_number, origin, dest
