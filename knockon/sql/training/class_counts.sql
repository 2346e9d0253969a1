-- How many of the days' flights were late, and how many punctual.
-- Reads: outcomes
-- Variables: late_above_min, span_end, span_start
select
    count(*) filter (delay_min > getvariable('late_above_min')) as late,
    count(*) filter (delay_min <= getvariable('late_above_min')) as punctual
from outcomes
where is_in_span(flight_date)
