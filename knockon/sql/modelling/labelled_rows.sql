-- Features with their outcomes, for flights that flew. Past the row limit a fixed hash picks flight and horizon pairs,
-- so the choice is even over the days and the same on every run.
with in_span as not materialized (
    select
        *,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id
    from features
    where
        flight_date between getvariable('first_day') and getvariable('last_day')
        and coalesce(horizon_min = getvariable('only_horizon'), true)
),

size as (
    select count(*)::ubigint as row_count from in_span
),

chosen as (
    select *
    from in_span
    where hash(flight_id, horizon_min) % (select size.row_count from size) < getvariable('row_limit')
)

select
    chosen.*,
    rotations.prev_arr_delay_min,
    rotations.is_swapped,
    flights.dep_delay_min,
    flights.tail,
    -- A turn is real only if the aircraft stayed at one airport.
    if(rotations.is_broken, null, rotations.sched_turn_min) as sched_turn_min,
    if(rotations.is_broken, null, rotations.actual_turn_min) as actual_turn_min,
    aircraft_day(chosen.flight_date, chosen.carrier, flights.tail, chosen.flight_number) as aircraft_day
from chosen
inner join flights using (flight_date, carrier, flight_number, origin, dest)
inner join rotations using (flight_date, carrier, flight_number, origin, dest)
order by chosen.sched_dep_utc, chosen.flight_id, chosen.horizon_min
