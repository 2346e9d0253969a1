-- The stored offsets of one version of the default model that were known at the moment of a live forecast.
-- Reads: forecast_levels
-- Variables: as_of, model_version
select *
from forecast_levels
where model_version = getvariable('model_version') and known_utc <= getvariable('as_of')
