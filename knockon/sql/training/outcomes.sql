-- The flights with the delay that is being forecast, as delay_min. A cancelled flight has none. The two variables
-- name the columns of flights that hold the target's delay and its time.
-- Reads: flights
-- Variables: target_delay, target_time
with chosen as (
    select
        *,
        columns([getvariable('target_delay')]) as target_delay,
        columns([getvariable('target_time')]) as target_time
    from flights
)

select
    * exclude (target_delay, target_time),
    flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
    if(is_cancelled, null, target_delay) as delay_min,
    -- Using an outcome also reveals that the flight was not cancelled, so it must wait until that is known too.
    if(delay_min is null, null, greatest(
        minute_of(target_time), cancellation_known_at(minute_of(sched_dep_utc), minute_of(dep_utc))
    )) as known_at
from chosen
