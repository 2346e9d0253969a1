-- Each flight at each horizon at which it had not yet left, or at the moment of a live forecast, and
-- what was known then of its aircraft.
with asked as (
    select
        *,
        unnest(if(as_of() is null, getvariable('horizons_min'), [sched_dep - as_of()])) as horizon_min,
        sched_dep - horizon_min as cutoff
    from planned
),

waiting as (
    select * exclude (dep, cancelled_at)
    from asked
    where coalesce(least(dep, cancelled_at) > cutoff, true)
),

informed as (
    select
        waiting.* exclude (aircraft, shift),
        coalesce(shift.one, 40)::integer as carrier_turn,
        coalesce(hub.one::integer, carrier_turn) as quick_turn_min,
        coalesce(hub1.one::integer, carrier_turn) as turn1,
        route1.one::integer as block1,
        route1.two::integer as rest1,
        route2.one::integer as block2,
        route2.two::integer as rest2,
        hub.two as hub_tight_turn_delay_min,
        hub.three as hub_own_delay_min,
        aircraft.one as aircraft_quick_turn_min,
        aircraft.two as aircraft_stage_km,
        aircraft.three as aircraft_own_delay_min,
        shift.two / 100 as shift_late_share,
        shift.three as shift_usual_delay_min
    from waiting
    left join habits as shift on on_day(waiting.shift, waiting.cutoff) = shift.scope_day
    left join habits as hub on on_day(hash(waiting.carrier, waiting.origin), waiting.cutoff) = hub.scope_day
    left join habits as aircraft on on_day(waiting.aircraft, waiting.cutoff) = aircraft.scope_day
    left join habits as hub1 on on_day(waiting.prev1['hub'], waiting.cutoff) = hub1.scope_day
    left join habits as route1 on on_day(waiting.prev1['route'], waiting.cutoff) = route1.scope_day
    left join habits as route2 on on_day(waiting.prev2['route'], waiting.cutoff) = route2.scope_day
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
    from informed
),

expected as (
    select
        *,
        expected_arrival(prev3, prev3_state, null::integer, cutoff) as arrival3,
        expected_arrival(prev2, prev2_state, arrival3, cutoff) as arrival2,
        expected_arrival(prev1, prev1_state, arrival2, cutoff) as arrival1,
        likely_arrival(prev4, null::integer, cutoff, carrier_turn, null::integer, null::integer) as likely4,
        likely_arrival(prev3, likely4, cutoff, carrier_turn, null::integer, null::integer) as likely3,
        likely_arrival(prev2, likely3, cutoff, carrier_turn, block2, rest2) as likely2,
        likely_arrival(prev1, likely2, cutoff, turn1, block1, rest1) as likely1
    from known
)

select
    columns(lambda name: not regexp_full_match(name, '(prev|arrival|likely|turn|block|rest)\d')),
    prev1.sched_arr - prev1.sched_dep as inbound_block_min,
    if(prev1_state = 'cancelled', null, arrival1 - prev1.sched_arr) as inbound_delay_min,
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
from expected
