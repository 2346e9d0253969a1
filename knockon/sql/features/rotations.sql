-- Each flown leg and the one flown before it.
-- Reads: legs
-- Variables: span_start
with linked as (
    select
        *,
        if(tail is null, null, lag({
            'flight_date': flight_date, 'flight_number': flight_number, 'origin': origin, 'dest': dest,
            'sched_dep': sched_dep, 'sched_arr': sched_arr, 'arr': arr, 'is_diverted': is_diverted
        }) over (partition by aircraft order by sched_dep, rowid::integer)) as earlier,
        if_same_rotation(earlier, sched_dep) as prev,
        if(tail is null, null, row_number() over (
            partition by xor(aircraft, hash(flight_date)) order by sched_dep, rowid::integer
        )) as leg_number
    from legs
    where not is_cancelled and flight_date >= span_start() - rotation_read_days()
)

select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    tail,
    leg_number,
    prev.flight_date as prev_flight_date,
    prev.flight_number as prev_flight_number,
    prev.origin as prev_origin,
    prev.dest as prev_dest,
    prev.arr - prev.sched_arr as prev_arr_delay_min,
    sched_dep - prev.sched_arr as sched_turn_min,
    dep - prev.arr as actual_turn_min,
    coalesce(sched_turn_min < swapped_turn_min(), false) as is_swapped,
    coalesce(prev.dest != origin or (prev.is_diverted and prev.arr is null), false) as is_broken
from linked
where flight_date >= span_start()
