-- Each carrier's usual time on a route, from off-block and from wheels-off, as spans over the same days as habits.
select
    hash(carrier, origin, dest) as by_route,
    {
        'since': end_of_operating_day(arr), 'until': end_of_operating_day(arr) + habit_min(),
        'block': clamp(arr - dep, sched_arr - sched_dep - 45, sched_arr - sched_dep + 45)::float,
        'rest': clamp(arr - wheels_off, 0, sched_arr - sched_dep + 30)::float
    } as arrival
from legs
where arr >= earliest_cutoff() - habit_min() - 1440 and not is_diverted
