-- One paper's figures beside ours. Slices that our data has no flights in are left out.
-- Reads: replication
-- Variables: paper
select
    first_day,
    last_day,
    horizon_min,
    contender,
    slice,
    metric,
    format('{:.3f}', published_value) as published,
    format('{:.3f}', hindsight_value) as with_hindsight,
    format('{:.3f}', point_in_time_value) as point_in_time
from replication
where paper = getvariable('paper') and (slice = 'all' or hindsight_value is not null)
order by slice, contender, metric
