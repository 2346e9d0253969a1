-- The file's cancelled and diverted flights that would otherwise still be to come, or under way.
-- Reads: given_flights
-- Variables: as_of
select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    minute_of(sched_dep_utc) - as_of() as horizon_min,
    timestamp_of(as_of()) as cutoff_utc,
    given_tail as tail,
    given_status as status,
    sched_dep_utc,
    sched_arr_utc,
    source_row,
    if(given_status = 'cancelled', 1.0::double, null) as p_cancel
from given_flights
where given_status in ('cancelled', 'diverted') and minute_of(sched_arr_utc) > as_of()
order by sched_dep_utc, carrier, flight_number, origin
