-- The headline figures of a backtest, by month, scenario and horizon, with departures and arrivals apart.
-- Reads: backtest_metrics
-- Variables: lag_months, months
select
    month,
    scenario,
    horizon_min,
    max(flights) as flights,
    map(list(metric), list(value)) as figures
from backtest_metrics
where
    list_contains(getvariable('months'), month) and lag_months = getvariable('lag_months') and slice = 'headline'
    and not starts_with(scenario, 'without_')
group by month, scenario, horizon_min, starts_with(metric, 'arr_')
order by
    month,
    list_position(['horizon', 'unknown_tail', 'any_lead', 'overdue', 'airborne'], scenario),
    horizon_min
