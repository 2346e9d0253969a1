-- Stored flights as they stood at the moment of a live forecast.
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
    if(dep_utc <= moment_of(as_of()), dep_utc, null) as dep_utc,
    if(arr_utc <= moment_of(as_of()), arr_utc, null) as arr_utc,
    is_cancelled and minute_of(greatest(sched_dep_utc, stored_flights.dep_utc)) + 60 <= as_of() as is_cancelled
from stored_flights
where flight_date between span_start() - 25 and span_end()
