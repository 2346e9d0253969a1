-- Each day's flights on each route.
-- Reads: daily_sums
select *
from daily_sums
where dest is not null
