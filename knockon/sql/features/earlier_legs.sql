-- Each flight of the span with its aircraft's four earlier legs. Unlike rotations, this chain keeps cancelled legs:
-- dropping one would reveal its cancellation before that was known.
-- Reads: legs
-- Variables: span_start
with packed as (
    select
        aircraft,
        sched_dep,
        flight_date,
        {
            'sched_dep': sched_dep, 'sched_arr': sched_arr, 'dep': dep, 'arr': arr, 'cancelled_at': cancelled_at,
            'wheels_off': wheels_off
        } as leg,
        {
            'flight_number': flight_number, 'origin': origin, 'dest': hash(dest), 'hub': hash(carrier, origin),
            'route': hash(carrier, origin, dest)
        } as route_keys
    from legs
    where flight_date >= span_start() - rotation_read_days()
)

select
    if(lag(aircraft, 1) over () = aircraft, if_same_rotation(lag(leg, 1) over (), sched_dep), null) as prev1,
    if(lag(aircraft, 2) over () = aircraft, if_same_rotation(lag(leg, 2) over (), sched_dep), null) as prev2,
    if(lag(aircraft, 3) over () = aircraft, if_same_rotation(lag(leg, 3) over (), sched_dep), null) as prev3,
    if(lag(aircraft, 4) over () = aircraft, if_same_rotation(lag(leg, 4) over (), sched_dep), null) as prev4,
    if(prev1 is null, null, lag(route_keys) over ()) as inbound,
    if(prev2 is null, null, lag(route_keys['route'], 2) over ()) as by_route2,
    if(prev2 is null, null, hash(lag(route_keys['origin'], 2) over ())) as by_upline2
from packed
qualify flight_date >= span_start()
