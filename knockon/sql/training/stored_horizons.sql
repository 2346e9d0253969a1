-- The horizons that features were built for, or just the one that is asked for.
-- Reads: features
-- Variables: only_horizon
select distinct coalesce(getvariable('only_horizon'), horizon_min) as horizon_min
from features
