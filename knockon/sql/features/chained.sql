-- Each flight of the month with its aircraft's four earlier legs. Unlike rotations, this chain keeps cancelled legs:
-- dropping one would reveal its cancellation before that was known.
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
        } as places
    from legs
    where flight_date >= span_start() - 5
)

select
    in_reach(lag(leg, 1) over in_turn, sched_dep) as prev1,
    in_reach(lag(leg, 2) over in_turn, sched_dep) as prev2,
    in_reach(lag(leg, 3) over in_turn, sched_dep) as prev3,
    in_reach(lag(leg, 4) over in_turn, sched_dep) as prev4,
    if(prev1 is null, null, lag(places) over in_turn) as inbound,
    if(prev2 is null, null, lag(places['route'], 2) over in_turn) as by_route2
from packed
window in_turn as (partition by aircraft order by sched_dep, leg_id)
qualify flight_date >= span_start()
order by leg_id
