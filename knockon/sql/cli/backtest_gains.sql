-- What each group of inputs adds to a backtest's departures.
-- Reads: backtest_metrics
-- Variables: lag_months, months
select
    month,
    scenario,
    horizon_min,
    max(value) filter (metric = 'auc_gain') as auc_gain,
    max(low) filter (metric = 'auc_gain') as lowest_gain,
    max(high) filter (metric = 'auc_gain') as highest_gain,
    max(value) filter (metric = 'mae_gain') as mae_gain
from backtest_metrics
where list_contains(getvariable('months'), month) and lag_months = getvariable('lag_months') and slice = 'headline'
group by month, scenario, horizon_min
having auc_gain is not null
order by month, scenario, horizon_min
