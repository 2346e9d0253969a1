-- Features with their outcomes, for cancelled flights too. A fixed hash picks the rows, and later orders them.
with outcomes as (
    select
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        if(is_cancelled, null, dep_delay_min) as dep_delay_min
    from flights
),

chosen as (
    select
        *,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        hash(flight_id, horizon_min) as luck,
        flight_date > getvariable('train_until') as is_validation
    from features
    where
        flight_date between getvariable('first_day') and getvariable('last_day')
        and luck % 1000000 < getvariable('share') * 1000000
)

select
    chosen.*,
    outcomes.dep_delay_min
from chosen
inner join outcomes on chosen.flight_id = outcomes.flight_id
