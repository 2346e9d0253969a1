-- The headline metrics of the period's last scored month.
-- Reads: metrics
-- Variables: span_end, span_start
select * exclude (slice)
from metrics
where is_in_span(first_day_of(month)) and slice = 'headline'
qualify month = max(month) over ()
order by model, horizon_min, metric
