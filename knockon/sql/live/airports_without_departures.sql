-- The airports of the flights to forecast from which no flight is known to have left.
-- Reads: forecast_rows, legs
select distinct unnest([origin, dest]) as airport
from forecast_rows
except
select origin as airport
from legs
where dep is not null
order by airport
