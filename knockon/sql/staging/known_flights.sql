-- The rows as they stood at the moment of a live forecast. This comes before they are validated, so that nothing that
-- happened later can get a row repaired or rejected.
-- Reads: scheduled_flights
-- Variables: as_of
with timed as (
    select
        *,
        coalesce(
            reported_delay(dep_delay, dep_delay_clipped), wrap_clock(dep_clock - local_dep, earliest_clock_delay())
        ) as left_after,
        coalesce(
            reported_delay(if(is_diverted, diverted_arr_delay, arr_delay), arr_delay_clipped),
            if(is_diverted, null, wrap_clock(arr_clock - planned_arr_clock, left_after - 720))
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
        null::integer as first_dep_clock,
        if(has_left and sched_dep + left_after + taxi_out_min <= as_of(), taxi_out_min, null) as taxi_out_min,
        if(has_landed, landed_after, null) as arr_delay,
        if(has_landed, landed_after, null) as diverted_arr_delay,
        null::integer as arr_delay_clipped,
        null::integer as arr_clock,
        has_landed and is_diverted as is_diverted,
        coalesce(is_cancelled, false)
        and cancellation_known_at(sched_dep, sched_dep + left_after) <= as_of() as is_cancelled,
        if(sched_dep > as_of(), null, outcome_error) as outcome_error
    )
from timed
