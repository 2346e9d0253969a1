-- The past flights that the logit offset is worked out from, each at its cutoffs. Presumed outcomes are left out. Only
-- the season needs any from before the past day.
-- Reads: given_flights, legs, recent_outcomes, wanted_cutoffs
-- Variables: as_of, horizons_min, span_start
with sample as (
    select
        legs.rowid::integer as leg_id,
        legs.sched_dep,
        legs.dep,
        legs.cancelled_at,
        recent_outcomes.* exclude (flight_date, carrier, flight_number, origin, dest),
        unnest(getvariable('horizons_min')) as horizon_min
    from legs
    inner join recent_outcomes using (flight_date, carrier, flight_number, origin, dest)
    left join given_flights using (flight_date, carrier, flight_number, origin, dest)
    where legs.flight_date >= span_start() and recent_outcomes.known_at <= coalesce(given_flights.cutoff, as_of())
)

select
    * exclude (sched_dep, dep, cancelled_at, horizon_min),
    sched_dep - horizon_min as cutoff
from sample
where
    is_on_gate(dep, cancelled_at, cutoff) and (is_season_sample or horizon_min <= offset_horizon_min())
    and known_at + 60 + 1440 * if(is_season_sample and horizon_min >= offset_horizon_min(), offset_days(), 1)
    > (select min(wanted_cutoffs.cutoff) from wanted_cutoffs)
