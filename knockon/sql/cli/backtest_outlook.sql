-- The figures of a backtest's outlook, by month and horizon.
-- Reads: backtest_metrics
-- Variables: lag_months, months
select
    month,
    horizon_min,
    max(flights) as hours,
    map(list(metric), list(value)) as figures
from backtest_metrics
where list_contains(getvariable('months'), month) and lag_months = getvariable('lag_months') and scenario = 'outlook'
group by month, horizon_min
order by month, horizon_min
