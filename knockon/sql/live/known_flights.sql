-- A file's rows as they stood at the moment of a live forecast. This comes before they are judged, so that nothing
-- later can get a row repaired or rejected.
with timed as (
    select
        *,
        coalesce(dep_delay, nullif(dep_delay_clipped, 0), same_clock(dep_clock - local_dep, -120)) as left_after,
        coalesce(
            if(is_diverted, diverted_arr_delay, arr_delay),
            nullif(arr_delay_clipped, 0),
            if(is_diverted, null, same_clock(arr_clock - planned_arr_clock, left_after - 720))
        ) as landed_after,
        coalesce(sched_dep + left_after <= as_of(), false) as has_left,
        has_left and coalesce(sched_dep + sched_block_min + landed_after <= as_of(), false) as has_landed
    from scheduled_flights
)

select
    * exclude (left_after, landed_after, has_left, has_landed) replace (
        if(has_left, left_after, null) as dep_delay,
        null::integer as dep_delay_clipped,
        null::integer as dep_clock,
        if(has_left and sched_dep + left_after + taxi_out_min <= as_of(), taxi_out_min, null) as taxi_out_min,
        if(has_landed, landed_after, null) as arr_delay,
        if(has_landed, landed_after, null) as diverted_arr_delay,
        null::integer as arr_delay_clipped,
        null::integer as arr_clock,
        has_landed and is_diverted as is_diverted,
        coalesce(is_cancelled, false) and sched_dep + greatest(left_after, 0) + 60 <= as_of() as is_cancelled,
        if(sched_dep > as_of() and regexp_matches(fault, 'delay|flag|departure time'), null, fault) as fault
    )
from timed
