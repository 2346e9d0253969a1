-- How many of the flights to forecast lack each kind of input, or lie outside the horizons that the model has learned.
-- Reads: forecast_rows
-- Variables: longest_horizon_min
select
    count(*) - count(tail) as without_tail,
    count(tail) filter (prev1_state = 'none' and warning is null) as without_earlier_leg,
    count(*) - count(origin_weather_age_min) as without_weather,
    count(*) filter (origin_weather_age_min > 120) as with_old_weather,
    count(*) filter (origin_taf_age_min is null and horizon_min <= 1440) as without_taf,
    count(*) filter (origin_taf_age_min > 480) as with_old_taf,
    count(*) filter (status = 'overdue') as overdue,
    count(*) filter (horizon_min > getvariable('longest_horizon_min')) as beyond_horizon
from forecast_rows
