-- The models that have predictions, each with its versions and horizons.
-- Reads: predictions
select
    model,
    list(distinct model_version order by model_version) as versions,
    list(distinct horizon_min order by horizon_min) as horizons_min
from predictions
group by model
order by model
