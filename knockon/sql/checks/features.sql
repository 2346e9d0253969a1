-- The rows of features, each checked against its own flight in flights.
-- Reads: flights, key_counts
-- Variables: horizons_min, span_end, span_start
with stored_flights as (
    select
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        minute_of(sched_dep_utc) as sched_dep,
        minute_of(dep_utc) as dep,
        least(dep, if(is_cancelled, cancellation_known_at(sched_dep, dep), null)) as gone_at
    from flights
    where is_in_span(flight_date)
)

select
    key_counts.*,
    if(
        stored_flights.sched_dep - minute_of(key_counts.cutoff_utc) = key_counts.horizon_min
        and list_contains(getvariable('horizons_min'), key_counts.horizon_min),
        null, key_counts.cutoff_utc
    ) as unexpected_cutoff_utc,
    stored_flights.gone_at - minute_of(key_counts.cutoff_utc) as wait_after_cutoff_min,
    -- An arrival that the row knows of cannot be later than its cutoff.
    key_counts.horizon_min - key_counts.prev1_gap_min + key_counts.prev1_arr_delay_min as inbound_seen_ahead_min
from key_counts
left join stored_flights
    on
        flight_id(
            key_counts.flight_date, key_counts.carrier, key_counts.flight_number, key_counts.origin, key_counts.dest
        ) = stored_flights.flight_id
