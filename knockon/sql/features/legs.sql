-- The span's flights and their history, with each event as the minute at which it became known. They are stored by
-- aircraft and then by schedule, so that later queries find an aircraft's earlier legs in the rows above, with no sort.
-- Reads: airports, flights
-- Variables: as_of, span_start
with numbered as (
    select
        *,
        (row_number() over ())::integer as key_order  -- the flights come in the order of their keys
    from flights
    where flight_date >= span_start() - history_read_days()
)

select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    distance_km,
    is_diverted,
    key_order,
    if(tail is null, null, aircraft_id(carrier, tail)) as aircraft,
    corridor_id(here.latitude, here.longitude, there.latitude, there.longitude) as corridor,
    minute_of(sched_dep_local) - minute_of(flight_date::timestamp) as local_minute,
    minute_of(sched_dep_utc) as sched_dep,
    minute_of(sched_arr_utc) as sched_arr,
    minute_of(dep_utc) as dep,
    dep + taxi_out_min as wheels_off,
    minute_of(arr_utc) as arr,
    if(is_cancelled, cancellation_known_at(sched_dep, dep), null) as cancelled_at,
    -- When it stopped waiting at the gate. In a live forecast, it may not have stopped yet.
    coalesce(dep, cancelled_at, greatest(sched_dep, as_of() + 1)) as gone_at
from numbered
left join airports as here on numbered.origin = here.code
left join airports as there on numbered.dest = there.code
order by aircraft, sched_dep, key_order
