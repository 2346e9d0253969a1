-- Features with their outcomes, for flights that have one. Above the row limit, a hash of the flight and the horizon
-- picks the rows, so the sample is even over the days and the same on every run.
-- Reads: features, outcomes, rotations
-- Variables: only_horizon, row_limit, span_end, span_start
with in_span as not materialized (
    select
        *,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id
    from features
    where is_in_span(flight_date) and coalesce(horizon_min = getvariable('only_horizon'), true)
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
    outcomes.delay_min,
    outcomes.dep_delay_min,
    outcomes.tail,
    -- A turn is real only if the aircraft stayed at one airport.
    if(rotations.is_broken, null, rotations.sched_turn_min) as sched_turn_min,
    if(rotations.is_broken, null, rotations.actual_turn_min) as actual_turn_min,
    aircraft_day(chosen.flight_date, chosen.carrier, outcomes.tail, chosen.flight_number) as aircraft_day
from chosen
inner join outcomes using (flight_date, carrier, flight_number, origin, dest)
inner join rotations using (flight_date, carrier, flight_number, origin, dest)
where outcomes.delay_min is not null
order by chosen.sched_dep_utc, chosen.flight_id, chosen.horizon_min
