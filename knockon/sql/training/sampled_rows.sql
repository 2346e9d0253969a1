-- A share of the features with their outcomes, cancelled flights included. A hash of the flight and the horizon picks
-- the rows, so every run picks the same ones. Sorting by it gives a random order that is also the same on every run.
-- Reads: features, outcomes
-- Variables: share, span_end, span_start, train_until
with chosen as (
    select
        *,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        hash(flight_id, horizon_min) as sample_hash,
        flight_date > getvariable('train_until') as is_validation
    from features
    where is_in_span(flight_date) and sample_hash % 1000000 < getvariable('share') * 1000000
)

select
    chosen.*,
    outcomes.delay_min,
    outcomes.known_at,
    outcomes.is_cancelled
from chosen
inner join outcomes on chosen.flight_id = outcomes.flight_id
