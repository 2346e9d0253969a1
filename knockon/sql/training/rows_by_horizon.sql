-- How many rows of features the span has at each horizon.
-- Reads: features
-- Variables: span_end, span_start
select
    horizon_min,
    count(*) as row_count
from features
where is_in_span(flight_date)
group by horizon_min
order by horizon_min
