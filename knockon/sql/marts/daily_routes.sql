select *
from daily_sums
where dest is not null
