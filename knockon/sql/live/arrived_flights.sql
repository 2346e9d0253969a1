-- The file's flights that have reached the gate in the past 18 hours.
-- Reads: given_flights
-- Variables: as_of
select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    given_tail as tail,
    'arrived' as status,
    sched_dep_utc,
    sched_arr_utc,
    dep_utc,
    arr_utc
from given_flights
where minute_of(arr_utc) > as_of() - 18 * 60 and coalesce(given_status = 'arrived', true)
order by sched_dep_utc, carrier, flight_number, origin
