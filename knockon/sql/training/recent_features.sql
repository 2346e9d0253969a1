-- The stored features of the flights that the logit offset is worked out from, with their outcomes.
-- Reads: features, recent_outcomes
-- Variables: span_end, span_start
select
    features.*,
    recent_outcomes.* exclude (flight_date, carrier, flight_number, origin, dest)
from features
inner join recent_outcomes using (flight_date, carrier, flight_number, origin, dest)
where is_in_span(flight_date)
order by flight_date, carrier, flight_number, origin, dest, features.horizon_min
