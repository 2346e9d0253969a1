-- Each model's main figures on the days that it has scored, by month and horizon.
-- Reads: metrics
select
    model,
    month,
    horizon_min,
    max(flights) as flights,
    round(max(value) filter (metric = 'auc'), 4) as auc,
    round(max(value) filter (metric = 'mae'), 2) as mae,
    round(max(value) filter (metric = 'calibration_error'), 4) as calibration_error,
    round(max(value) filter (metric = 'arr_auc'), 4) as arr_auc,
    round(max(value) filter (metric = 'arr_mae'), 2) as arr_mae
from metrics
where slice = 'headline'
group by model, month, horizon_min
order by model, month, horizon_min
