-- Each flight at each of its cutoffs, and what was known then of its aircraft. Both estimates of the inbound's arrival
-- roll forward leg by leg, starting from the earliest.
-- Reads: joined_rows
with learned_times as (
    select
        *,
        sched_dep - cutoff as horizon_min,
        coalesce(shift_quick_turn_min, 40)::integer as carrier_turn,
        coalesce(hub_quick_turn_min::integer, carrier_turn) as quick_turn_min,
        coalesce(upline_quick_turn_min::integer, carrier_turn) as turn1,
        route1_block::integer as block1,
        route1_after_takeoff::integer as after_takeoff1,
        route2_block::integer as block2,
        route2_after_takeoff::integer as after_takeoff2
    from joined_rows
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
    from learned_times
),

estimated as (
    select
        *,
        assumed_arrival(prev3, prev3_state, null::integer, cutoff) as arrival3,
        assumed_arrival(prev2, prev2_state, arrival3, cutoff) as arrival2,
        assumed_arrival(prev1, prev1_state, arrival2, cutoff) as arrival1,
        likely_arrival(prev4, null::integer, cutoff, carrier_turn, null::integer, null::integer) as likely4,
        likely_arrival(prev3, likely4, cutoff, carrier_turn, null::integer, null::integer) as likely3,
        likely_arrival(prev2, likely3, cutoff, carrier_turn, block2, after_takeoff2) as likely2,
        likely_arrival(prev1, likely2, cutoff, turn1, block1, after_takeoff1) as likely1
    from known
)

select
    -- The numbered working columns are left out.
    columns(lambda name: not regexp_full_match(name, '(prev|arrival|likely|turn|block|after_takeoff)\d')),
    prev1.sched_arr - prev1.sched_dep as inbound_block_min,
    if(prev1_state = 'cancelled'::leg_states, null, arrival1 - prev1.sched_arr) as inbound_delay_min,
    sched_dep - arrival1 as turn_slack_min,
    likely1 + quick_turn_min - sched_dep as ready_delay_min,
    likely2 + turn1 - prev1.sched_dep as inbound_ready_delay_min,
    likely_departure(prev1, likely2 + turn1, cutoff) - prev1.sched_dep as inbound_likely_dep_delay_min,
    likely1 - cutoff as inbound_due_in_min,
    inbound_block_min - block1 as inbound_padding_min,
    prev1.sched_dep - prev2.sched_arr as inbound_turn_min,
    prev2.sched_dep - prev3.sched_arr as prev2_turn_min,
    if(prev1.wheels_off <= cutoff, prev1.wheels_off - prev1.dep, null) as inbound_taxi_out_min,
    coalesce(
        prev1_dep_delay_min, prev2_dep_delay_min, prev3_dep_delay_min, known_dep_delay(prev4, cutoff)
    ) as aircraft_last_delay_min
from estimated
