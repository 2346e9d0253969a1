-- Each flight at each horizon at which it had not yet left, and what was known then of its aircraft.
with horizons as (
    select unnest(getvariable('horizons_min')) as horizon_min
),

waiting as (
    select
        planned.* exclude (dep),
        horizons.horizon_min,
        planned.sched_dep - horizons.horizon_min as cutoff
    from planned
    cross join horizons
    where planned.dep is null or planned.dep > planned.sched_dep - horizons.horizon_min
),

known as (
    select
        *,
        leg_state(prev1, cutoff) as prev1_state,
        sched_dep - prev1.sched_arr as prev1_gap_min,
        known_dep_delay(prev1, cutoff) as prev1_dep_delay_min,
        known_arr_delay(prev1, cutoff) as prev1_arr_delay_min,
        leg_state(prev2, cutoff) as prev2_state,
        sched_dep - prev2.sched_arr as prev2_gap_min,
        known_dep_delay(prev2, cutoff) as prev2_dep_delay_min,
        known_arr_delay(prev2, cutoff) as prev2_arr_delay_min,
        leg_state(prev3, cutoff) as prev3_state,
        sched_dep - prev3.sched_arr as prev3_gap_min,
        known_dep_delay(prev3, cutoff) as prev3_dep_delay_min,
        known_arr_delay(prev3, cutoff) as prev3_arr_delay_min
    from waiting
),

expected as (
    select
        *,
        expected_arrival(prev3, prev3_state, null::integer, cutoff) as arrival3,
        expected_arrival(prev2, prev2_state, arrival3, cutoff) as arrival2,
        expected_arrival(prev1, prev1_state, arrival2, cutoff) as arrival1
    from known
)

select
    * exclude (prev1, prev2, prev3, arrival1, arrival2, arrival3),
    prev1.dest != origin as is_inbound_elsewhere,
    prev1.sched_arr - prev1.sched_dep as inbound_block_min,
    if(prev1_state = 'cancelled', null, arrival1 - prev1.sched_arr) as inbound_delay_min,
    sched_dep - arrival1 as turn_slack_min
from expected
