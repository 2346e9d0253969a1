-- Each leg with its own delay: the part of its delay that a late inbound does not explain. That is known at off-block,
-- so an inbound counts only if it had arrived by then.
-- Reads: legs
with packed as (
    select
        * exclude (flight_date, is_diverted, corridor, key_order),
        lag(aircraft) over () = aircraft and lag(dest) over () = origin as follows_on,
        lag(sched_arr) over () as inbound_sched_arr,
        lag(arr) over () as inbound_arr
    from legs
),

linked as (
    select
        * exclude (follows_on, inbound_arr),
        if(follows_on and inbound_arr <= dep, inbound_arr, null) as came_in
    from packed
)

select
    * exclude (inbound_sched_arr, came_in),
    dep - sched_dep as delay,
    clamp(delay - greatest(came_in + minimum_turn_min() - sched_dep, 0), -10, 45) as own_delay,
    -- Only a turn after a late arrival shows how quick a turn can be.
    if(
        came_in > greatest(inbound_sched_arr, sched_dep - minimum_turn_min()), clamp(dep - came_in, 10, 90), null
    ) as quick_turn,
    if(sched_dep - came_in between minimum_turn_min() and 50, clamp(delay, -10, 45), null) as tight_turn_delay
from linked
