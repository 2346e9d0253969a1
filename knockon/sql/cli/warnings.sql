-- The warnings that `status` prints, each with the months that it is about.
-- Reads: drift, quality_warnings
-- Variables: months
with messages as (
    select
        month,
        message
    from quality_warnings
    union all
    select distinct
        month,
        'drift: ' || message as message
    from drift
    where is_drifting
)

select
    list(month order by month) as months,
    message
from messages
where list_contains(getvariable('months'), month)
group by message
order by months, message
