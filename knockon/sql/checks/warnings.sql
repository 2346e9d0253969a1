-- The warnings in quality_warnings or in drift, one line each.
-- Reads: warnings
select month || ': ' || message as line
from warnings
where message is not null
