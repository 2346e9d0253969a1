-- For each airport and day, the three busiest others within 150 km, and for each carrier and day, its three busiest.
-- They come from the schedule, because which airports have TAFs is not known beforehand.
-- Reads: airports, legs
-- Variables: span_start
with by_carrier as (
    select
        flight_date,
        carrier,
        origin,
        count(*) as departures
    from legs
    where flight_date >= span_start()
    group by all
),

by_airport as (
    select
        by_carrier.flight_date,
        by_carrier.origin,
        airports.latitude,
        airports.longitude,
        sum(by_carrier.departures) as departures
    from by_carrier
    inner join airports on by_carrier.origin = airports.code
    group by all
),

candidates as (
    select
        hash(here.origin, here.flight_date) as by_day,
        near.origin,
        near.departures
    from by_airport as here
    inner join by_airport as near on here.flight_date = near.flight_date and here.origin != near.origin
    where
        abs(here.latitude - near.latitude) < 2
        and great_circle_km(here.latitude, here.longitude, near.latitude, near.longitude) <= 150
    union all
    select
        hash(carrier, flight_date) as by_day,
        origin,
        departures
    from by_carrier
),

ranked as (
    select
        by_day,
        list(hash(origin) order by departures desc, origin asc) as busiest
    from candidates
    group by by_day
)

select
    by_day,
    busiest[1] as first_airport,
    busiest[2] as second_airport,
    busiest[3] as third_airport
from ranked
