-- A model's median AUC at each horizon, over the months of metrics that are given.
-- Reads: metrics
-- Variables: model
select
    horizon_min,
    median(value) as auc
from metrics
where model = getvariable('model') and slice = 'all' and metric = 'auc'
group by horizon_min
