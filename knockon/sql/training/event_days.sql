-- The first and last day of each extreme event.
-- Reads: extreme_events
select
    first_day,
    last_day
from extreme_events
order by first_day
