-- Each carrier's usual time to the gate on a route, from off-block and from wheels-off, and the time that flights
-- usually lose to or from an airport at each hour. An arrival counts towards these from the end of its operating day.
-- Reads: legs
-- Variables: first_cutoff, span_start
select
    hash(carrier, origin, dest) as by_route,
    hash(origin, sched_dep % 1440 // 120) as by_origin_hour,
    hash(dest, sched_arr % 1440 // 120) as by_dest_hour,
    {
        'since': end_of_operating_day(arr), 'until': end_of_operating_day(arr) + trailing_mean_days() * 1440,
        'block': bounded_block(sched_dep, sched_arr, dep, arr)::float,
        'after_takeoff': clamp(arr - wheels_off, 0, sched_arr - sched_dep + 30)::float,
        'usual_lost_min': lost_en_route(sched_dep, sched_arr, dep, arr)::float
    } as arrival
from legs
where arr >= earliest_cutoff() - trailing_mean_days() * 1440 - 1440 and is_diverted is not true
