-- Where the warehouse ends long before a forecast, its last weeks still tell what is usual. They are moved forward by
-- whole weeks, to end out of reach of any aircraft's chain and of the past day's traffic.
with moved as (
    select to_days(((span_start() - 6 - max(flight_date)) // 7 * 7)::integer) as later
    from stored_flights
)

select
    (stored_flights.flight_date + moved.later)::date as flight_date,
    stored_flights.carrier,
    stored_flights.flight_number,
    stored_flights.origin,
    stored_flights.dest,
    stored_flights.tail,
    stored_flights.distance_km,
    stored_flights.is_diverted,
    stored_flights.taxi_out_min,
    stored_flights.is_cancelled,
    columns('_(utc|local)$') + moved.later
from stored_flights
cross join moved
where stored_flights.flight_date + moved.later >= span_start() - 25
