-- The month's AUC and calibration error, each with how far sampling error reaches. Beside the AUC is the least that is
-- usual: the median of the months before, or the same month a year earlier if that was a harder season.
-- Reads: metrics
-- Variables: fewest_flights, month, year_before
with figures as (
    select *
    from metrics
    where
        slice = 'all' and metric in ('auc', 'calibration_error', 'arr_auc', 'arr_calibration_error')
        and flights >= getvariable('fewest_flights')
),

usual as (
    select
        model,
        horizon_min,
        metric,
        least(
            median(coalesce(low, value)) filter (month != getvariable('year_before')),
            min(coalesce(low, value)) filter (month = getvariable('year_before'))
        ) as usual_auc
    from figures
    where metric like '%auc' and month < getvariable('month')
    group by model, horizon_min, metric
)

select
    figures.model,
    figures.horizon_min,
    figures.metric,
    figures.value,
    greatest(
        0, if(figures.metric like '%auc', figures.high - figures.value, figures.value - figures.low)
    ) as allowance,
    usual.usual_auc
from figures
left join usual using (model, horizon_min, metric)
where figures.month = getvariable('month')
order by figures.model, figures.metric, figures.horizon_min
