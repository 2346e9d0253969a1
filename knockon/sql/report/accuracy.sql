-- The period's last scored month.
select * exclude (slice)
from metrics
where in_period((month || '-01')::date) and slice = 'headline'
qualify month = max(month) over ()
order by model, horizon_min, metric
