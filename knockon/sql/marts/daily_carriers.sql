select *
from daily_sums
where carrier is not null
