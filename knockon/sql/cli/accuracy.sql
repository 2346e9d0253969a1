-- The accuracy that `status` prints, for the latest of the given months that have been scored.
-- Reads: metrics
-- Variables: months, most_months
select
    month,
    model,
    horizon_min,
    max(flights) filter (slice = 'headline') as flights,
    max(value) filter (slice = 'headline' and metric = 'auc') as auc,
    max(value) filter (slice = 'all' and metric = 'auc') as auc_all,
    max(value) filter (slice = 'headline' and metric = 'mae') as mae,
    max(value) filter (slice = 'all' and metric = 'mae') as mae_all,
    max(value) filter (slice = 'headline' and metric = 'arr_auc') as arr_auc,
    max(value) filter (slice = 'headline' and metric = 'arr_mae') as arr_mae
from metrics
where list_contains(getvariable('months'), month)
group by month, model, horizon_min
qualify dense_rank() over (order by month desc) <= getvariable('most_months')
order by month, model, horizon_min
