-- Each row of a live forecast's file with its delays, and whether they had happened by the forecast's moment.
-- Reads: scheduled_flights
-- Variables: as_of
with stated as (
    select
        *,
        coalesce(
            reported_delay(dep_delay, dep_delay_clipped), wrap_clock(dep_clock - local_dep, earliest_clock_delay())
        ) as stated_left_after,
        coalesce(
            reported_delay(if(is_diverted, diverted_arr_delay, arr_delay), arr_delay_clipped),
            if(is_diverted, null, wrap_clock(
                arr_clock - planned_arr_clock, coalesce(stated_left_after - 720, earliest_clock_delay())
            ))
        ) as landed_after,
        coalesce(sched_dep + sched_block_min + landed_after <= as_of(), false) as is_arrival_past
    from scheduled_flights
)

select
    * exclude (stated_left_after, is_arrival_past),
    -- A flight that has arrived must have left, even if the feed missed that.
    coalesce(stated_left_after, if(is_arrival_past and is_cancelled is not true, landed_after, null)) as left_after,
    coalesce(sched_dep + left_after <= as_of(), false) as has_left,
    has_left and is_arrival_past as has_landed
from stated
