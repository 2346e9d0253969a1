-- Features with their outcomes. A cancelled flight has no rotation, so it does not count as swapped.
-- Reads: features, outcomes, rotations
-- Variables: horizons_min, share, span_end, span_start, with_cancelled, with_swapped
select
    features.*,
    outcomes.delay_min,
    outcomes.is_cancelled
from features
inner join outcomes using (flight_date, carrier, flight_number, origin, dest)
left join rotations using (flight_date, carrier, flight_number, origin, dest)
where
    is_in_span(flight_date)
    and list_contains(getvariable('horizons_min'), features.horizon_min)
    and hash(outcomes.flight_id, features.horizon_min) % 1000000 < getvariable('share') * 1000000
    and (outcomes.delay_min is not null or getvariable('with_cancelled'))
    and (rotations.is_swapped is not true or getvariable('with_swapped'))
order by features.sched_dep_utc, outcomes.flight_id, features.horizon_min
