-- The flights due out from this hour on that have already left or been cancelled, with their outcomes as chances.
-- Reads: given_flights
-- Variables: as_of
select
    origin,
    sched_dep_utc,
    coalesce(is_late(minute_of(dep_utc) - minute_of(sched_dep_utc)), false)::double as p_late,
    coalesce(minute_of(dep_utc) - minute_of(sched_dep_utc) > 60, false)::double as p_over_60,
    is_cancelled::double as p_cancel
from given_flights
where
    minute_of(sched_dep_utc) >= as_of() // 60 * 60
    and (is_cancelled or (dep_utc is not null and given_status is distinct from 'unreported'))
