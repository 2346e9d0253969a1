-- What was known of an aircraft's earlier leg at a cutoff. A leg is a struct of minutes, as in features/legs.sql.

-- The leg, or null if it is too long before the departure to count as the same rotation.
create macro if_same_rotation(leg, departure) as if(departure - leg['sched_dep'] <= rotation_days() * 1440, leg, null);

create type leg_states as enum('none', 'cancelled', 'landed', 'diverted', 'airborne', 'overdue', 'not_due');

create macro leg_state(leg, cutoff) as case
    when leg.sched_dep is null then 'none'::leg_states
    when leg.cancelled_at <= cutoff then 'cancelled'::leg_states
    when leg.arr <= cutoff then 'landed'::leg_states
    when diversion_known_at(leg.sched_dep, leg.sched_arr, leg.dep) <= cutoff then 'diverted'::leg_states
    when leg.dep <= cutoff then 'airborne'::leg_states
    when leg.sched_dep <= cutoff then 'overdue'::leg_states
    else 'not_due'::leg_states
end;

create macro known_dep_delay(leg, cutoff) as case
    when leg.dep <= cutoff then leg.dep - leg.sched_dep
    when leg.cancelled_at <= cutoff then null
    when leg.sched_dep <= cutoff then cutoff - leg.sched_dep
end;

create macro known_arr_delay(leg, cutoff) as case when leg.arr <= cutoff then leg.arr - leg.sched_arr end;

-- A flight is assumed to make up 5 minutes on its schedule.
create macro assumed_block(leg) as leg.sched_arr - leg.sched_dep - 5;

-- When the leg should reach the gate by fixed assumptions, given when the leg before it does. A leg that is known to be
-- cancelled leaves the aircraft where it was, so it passes on the time of the leg before.
create macro assumed_arrival(leg, state, arrival_before, cutoff) as case state
    when 'none'::leg_states then null
    when 'cancelled'::leg_states then arrival_before
    when 'landed'::leg_states then leg.arr
    when 'diverted'::leg_states then cutoff
    when 'airborne'::leg_states then greatest(leg.dep + assumed_block(leg), cutoff)
    else greatest(leg.sched_dep, cutoff, arrival_before + minimum_turn_min()) + assumed_block(leg)
end;

-- When the leg should leave, given when its aircraft is ready. The longer it is overdue, the longer it tends to stay.
create macro likely_departure(leg, ready, cutoff) as case
    when leg.sched_dep is null then null
    when leg.dep <= cutoff then leg.dep
    when leg.sched_dep < cutoff then greatest(cutoff + least(8 + (cutoff - leg.sched_dep) // 4, 30), ready)
    else greatest(leg.sched_dep, ready)
end;

-- Like assumed_arrival, but with learned times: the usual quick turn before the leg, and its route's usual time to the
-- gate from off-block (block) and from wheels-off (after_takeoff).
create macro likely_arrival(leg, arrival_before, cutoff, turn, block, after_takeoff) as case
    when leg.sched_dep is null then null
    when leg.cancelled_at <= cutoff then arrival_before
    when leg.arr <= cutoff then leg.arr
    when leg.wheels_off <= cutoff and after_takeoff is not null
        then greatest(leg.wheels_off + after_takeoff, cutoff + 3)
    else greatest(
        likely_departure(leg, arrival_before + turn, cutoff) + coalesce(block, assumed_block(leg)),
        cutoff + coalesce(after_takeoff, 3)
    )
end;
