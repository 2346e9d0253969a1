-- How many rows of features the days have, and the first day whose rows lack the default model's inputs.
-- Reads: features
-- Variables: span_end, span_start
select
    count(*) as row_count,
    min(flight_date) filter (hub_departures is null) as first_outdated_day
from features
where is_in_span(flight_date)
