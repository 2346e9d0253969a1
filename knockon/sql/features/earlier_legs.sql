-- Each flight of the span with its aircraft's four earlier legs. Unlike rotations, this chain keeps cancelled legs:
-- dropping one would reveal its cancellation before that was known.
-- Reads: legs
-- Variables: span_start
with packed as (
    select
        rowid::integer as leg_id,
        aircraft,
        sched_dep,
        flight_date,
        if(aircraft is null, null, {
            'sched_dep': sched_dep, 'sched_arr': sched_arr, 'dep': dep, 'arr': arr, 'cancelled_at': cancelled_at,
            'wheels_off': wheels_off
        }) as leg,
        {
            'flight_number': flight_number, 'origin': hash(origin), 'dest': hash(dest), 'hub': hash(carrier, origin),
            'route': hash(carrier, origin, dest)
        } as route_keys
    from legs
    where flight_date >= span_start() - rotation_read_days()
)

select
    if_same_rotation(lag(leg, 1) over by_schedule, sched_dep) as prev1,
    if_same_rotation(lag(leg, 2) over by_schedule, sched_dep) as prev2,
    if_same_rotation(lag(leg, 3) over by_schedule, sched_dep) as prev3,
    if_same_rotation(lag(leg, 4) over by_schedule, sched_dep) as prev4,
    if(prev1 is null, null, lag(route_keys) over by_schedule) as inbound,
    if(prev2 is null, null, lag(route_keys['route'], 2) over by_schedule) as by_route2
from packed
window by_schedule as (partition by aircraft order by sched_dep, leg_id)
qualify flight_date >= span_start()
order by leg_id
