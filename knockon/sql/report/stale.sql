-- The months of the period in which some table no longer matches its inputs.
-- Reads: stale_partitions
-- Variables: span_end, span_start
select distinct month
from stale_partitions
where state != 'missing' and is_in_span(try_cast(month || '-01' as date))
order by month
