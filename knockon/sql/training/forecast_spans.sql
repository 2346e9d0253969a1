-- Each model and horizon that has forecasts, with the first and last day of them.
-- Reads: forecasts
select
    model,
    horizon_min,
    min(flight_date) as first_day,
    max(flight_date) as last_day
from forecasts
group by all
order by model, horizon_min
