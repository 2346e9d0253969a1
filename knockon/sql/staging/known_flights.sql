-- The rows as they stood at the moment of a live forecast. This comes before they are validated, so that nothing that
-- happened later can get a row repaired or rejected.
-- Reads: timed_flights
-- Variables: as_of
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
from timed_flights
