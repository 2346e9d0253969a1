-- The flights that a live forecast is made for, each with its cutoff and its state.
-- Reads: given_flights, legs
-- Variables: as_of
select
    legs.rowid::integer as leg_id,
    given_flights.cutoff,
    coalesce(given_flights.given_status, case
        when legs.dep <= given_flights.cutoff then 'airborne'
        when legs.sched_dep <= as_of() then 'overdue'
        else 'scheduled'
    end) as status
from legs
inner join given_flights using (flight_date, carrier, flight_number, origin, dest)
where
    coalesce(given_flights.given_status = 'unreported', true)
    and (
        is_on_gate(legs.dep, legs.cancelled_at, given_flights.cutoff)
        or is_under_way(legs.sched_dep, legs.sched_arr, legs.dep, legs.arr, legs.cancelled_at, given_flights.cutoff)
    )
