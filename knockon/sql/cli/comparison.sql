-- One paper's contenders over all horizons, with a row for each metric.
-- Reads: model_comparison
-- Variables: paper
select *
from model_comparison
where horizon_min is null and paper = getvariable('paper')
order by contender
