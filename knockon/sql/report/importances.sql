-- The ten strongest inputs of each part of each model, in the last scored month.
-- Reads: importances
-- Variables: scored_from
select
    model,
    part,
    input,
    share
from importances
where month = strftime(getvariable('scored_from'), '%Y-%m')
qualify
    model_version = max(model_version) over (partition by model)
    and row_number() over (partition by model, model_version, part order by share desc, input asc) <= 10
order by model, part, share
