-- Each carrier's usual time to the gate on a route, from off-block and from wheels-off. An arrival counts towards these
-- means from the end of its operating day.
-- Reads: legs
-- Variables: as_of, span_start
select
    hash(carrier, origin, dest) as by_route,
    {
        'since': end_of_operating_day(arr), 'until': end_of_operating_day(arr) + trailing_mean_days() * 1440,
        'block': clamp(arr - dep, sched_arr - sched_dep - 45, sched_arr - sched_dep + 45)::float,
        'after_takeoff': clamp(arr - wheels_off, 0, sched_arr - sched_dep + 30)::float
    } as arrival
from legs
where arr >= earliest_cutoff() - trailing_mean_days() * 1440 - 1440 and is_diverted is not true
