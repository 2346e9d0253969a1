-- The flights in reach of the month, with each event as the minute at which it became known. They stay in the order
-- of their keys, so `rowid` settles a tie between two legs of one aircraft.
select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    tail,
    distance_km,
    is_cancelled,
    is_diverted,
    -- Some carriers report fleet numbers, so the carrier is part of a tail.
    if(tail is null, null, hash(carrier, tail)) as aircraft,
    minute_of(sched_dep_local) - minute_of(flight_date::timestamp) as local_minute,
    minute_of(sched_dep_utc) as sched_dep,
    minute_of(sched_arr_utc) as sched_arr,
    minute_of(dep_utc) as dep,
    dep + taxi_out_min as wheels_off,
    minute_of(arr_utc) as arr,
    -- BTS gives no time for a cancellation.
    if(is_cancelled, greatest(sched_dep, dep) + 60, null) as cancelled_at,
    -- In a live forecast, a flight that has done neither is still waiting.
    coalesce(dep, cancelled_at, greatest(sched_dep, as_of() + 1)) as gone_at
from flights
where flight_date >= span_start() - 25
