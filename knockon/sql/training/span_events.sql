-- The extreme events that overlap the span.
-- Reads: extreme_events
-- Variables: span_end, span_start
select
    first_day,
    last_day
from extreme_events
where last_day >= span_start() and first_day < span_end()
order by first_day
