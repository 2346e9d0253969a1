-- The flights with the delay that is being forecast, as delay_min. A cancelled flight has none. The two variables
-- name the columns of flights that hold the target's delay and its time.
-- Reads: flights
-- Variables: last_learned_day, target_delay, target_time
with chosen as (
    select
        *,
        columns([getvariable('target_delay')]) as target_delay,
        columns([getvariable('target_time')]) as target_time
    from flights
),

timed as (
    select
        *,
        getvariable('last_learned_day')::date as last_learned,
        -- Using an outcome also reveals that the flight was not cancelled, so it must wait until that is known too.
        greatest(
            minute_of(target_time), cancellation_known_at(minute_of(sched_dep_utc), minute_of(dep_utc))
        ) as settled_at
    from chosen
)

select
    * exclude (target_delay, target_time, settled_at, last_learned),
    flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
    -- A model must not learn an outcome that came after the end of its data.
    if(
        is_cancelled or (flight_date <= last_learned and settled_at > data_end(last_learned)), null, target_delay
    ) as delay_min,
    if(delay_min is null, null, settled_at) as known_at
from timed
