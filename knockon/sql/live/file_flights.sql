-- The flights of the user's file, in the columns that features are built from.
-- Reads: cleaned_flights, unreported_flights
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
    dep_utc,
    arr_utc,
    taxi_out_min,
    is_cancelled,
    is_diverted
from cleaned_flights
anti join unreported_flights using (row_id)
