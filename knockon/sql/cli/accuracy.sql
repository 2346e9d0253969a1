-- The accuracy that `status` prints, for the latest of the given months that have been scored.
-- Reads: metrics
-- Variables: months, most_months
select
    month,
    model,
    horizon_min,
    format('{:,}', max(flights) filter (slice = 'headline')) as flights,
    format('{:.4f}', max(value) filter (slice = 'headline' and metric = 'auc')) as auc,
    format('{:.4f}', max(value) filter (slice = 'all' and metric = 'auc')) as auc_all,
    format('{:.2f}', max(value) filter (slice = 'headline' and metric = 'mae')) as mae,
    format('{:.2f}', max(value) filter (slice = 'all' and metric = 'mae')) as mae_all
from metrics
where list_contains(getvariable('months'), month)
group by month, model, horizon_min
qualify dense_rank() over (order by month desc) <= getvariable('most_months')
order by month, model, horizon_min
