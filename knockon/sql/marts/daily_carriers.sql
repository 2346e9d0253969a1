-- Each day's flights of each carrier.
-- Reads: daily_sums
select *
from daily_sums
where carrier is not null
