-- Each leg with its own delay: the part of its delay that a late inbound does not explain. That is known at off-block,
-- so an inbound counts only if it had arrived by then.
-- Reads: legs
with packed as (
    select
        * exclude (flight_date, tail, is_cancelled, is_diverted, wheels_off),
        if(aircraft is null, null, lag({
            'sched_arr': sched_arr, 'arr': arr, 'dest': dest
        }) over (partition by aircraft order by sched_dep, rowid::integer)) as inbound,
        if(inbound['arr'] <= dep and inbound['dest'] = origin, inbound['arr'], null) as came_in
    from legs
)

select
    * exclude (inbound, came_in),
    dep - sched_dep as delay,
    clamp(delay - greatest(came_in + minimum_turn_min() - sched_dep, 0), -10, 45) as own_delay,
    -- Only a turn after a late arrival shows how quick a turn can be.
    if(
        came_in > greatest(inbound['sched_arr'], sched_dep - minimum_turn_min()), clamp(dep - came_in, 10, 90), null
    ) as quick_turn,
    if(sched_dep - came_in between minimum_turn_min() and 50, clamp(delay, -10, 45), null) as tight_turn_delay
from packed
