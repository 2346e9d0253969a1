-- Stored flights as they stood at the moment of a live forecast.
-- Reads: stored_flights
-- Variables: as_of, span_end, span_start
select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    tail,
    distance_km,
    sched_dep_local,
    sched_dep_utc,
    sched_arr_utc,
    is_diverted,
    taxi_out_min,
    if(dep_utc <= timestamp_of(as_of()), dep_utc, null) as dep_utc,
    if(arr_utc <= timestamp_of(as_of()), arr_utc, null) as arr_utc,
    is_cancelled
    and cancellation_known_at(minute_of(sched_dep_utc), minute_of(stored_flights.dep_utc)) <= as_of() as is_cancelled
from stored_flights
where flight_date between span_start() - history_read_days() and span_end()
