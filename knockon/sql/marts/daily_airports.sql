select
    *,
    origin as airport
from daily_sums
where origin is not null and dest is null
