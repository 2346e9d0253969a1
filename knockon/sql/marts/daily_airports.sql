-- Each day's departures from each airport.
-- Reads: daily_sums
select
    *,
    origin as airport
from daily_sums
where origin is not null and dest is null
