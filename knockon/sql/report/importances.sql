-- Each input's share in each part of each model, in the last scored month.
-- Reads: importances
-- Variables: scored_from
select
    model,
    part,
    input,
    share
from importances
where month = strftime(getvariable('scored_from'), '%Y-%m')
qualify model_version = max(model_version) over (partition by model)
order by model, part, input
