-- The warnings in quality_warnings or in drift, one line each.
-- Reads: warnings
select distinct
    month,
    message
from warnings
where message is not null
order by month, message
