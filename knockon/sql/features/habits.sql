-- What is usual for each route, hub, aircraft, and carrier at a time of day: means over the 14 days before each
-- operating day. A scope has up to three measures, which `cutoffs` names.
with events as (
    select
        unnest([hash(carrier, origin), hash('tail', carrier, tail), hash(carrier, local_minute // 120)]) as scope,
        operating_day(dep) as day,
        rushed_turn as one,
        unnest([tight_delay, distance_km, 100 * is_late(delay)::integer]) as two,
        unnest([own_delay, own_delay, clamp(delay, -10, 30)]) as three
    from follow_ons
    where dep >= earliest_cutoff() - 15 * 1440
    union all
    select
        hash(carrier, origin, dest) as scope,
        operating_day(arr) as day,
        clamp(arr - dep, sched_arr - sched_dep - 45, sched_arr - sched_dep + 45) as one,
        clamp(arr - wheels_off, 0, sched_arr - sched_dep + 30) as two,
        null as three
    from legs
    where arr >= earliest_cutoff() - 15 * 1440 and not is_diverted
),

days as (
    select
        scope,
        day,
        count(columns(['one', 'two', 'three']))::integer as "\0_count",  -- noqa: RF05
        coalesce(sum(columns(['one', 'two', 'three'])), 0)::integer as "\0_sum"  -- noqa: RF05
    from events
    group by scope, day
),

-- As in traffic, a day enters the window and leaves it. The empty rows give every day a total.
changes as (
    select
        scope,
        day,
        coalesce(sum(columns('_(count|sum)$')), 0)::integer
    from (
        select
            scope,
            day + 1 as day,
            columns('_(count|sum)$')
        from days
        union all
        select
            scope,
            day + 15 as day,
            -columns('_(count|sum)$')
        from days
        union all by name
        select
            scope,
            unnest(range(min(day) + 1, max(day) + 15))::integer as day
        from days
        group by scope
    ) as steps
    group by scope, day
    order by scope, day
),

totals as (
    select
        scope,
        day,
        (sum(columns('_(count|sum)$')) over so_far)::integer
    from changes
    window so_far as (rows unbounded preceding)  -- noqa: PRS
)

select
    xor(scope, day::ubigint) as scope_day,
    mean_of(one_sum, one_count) as one,
    mean_of(two_sum, two_count) as two,
    mean_of(three_sum, three_count) as three
from totals
where day between operating_day(earliest_cutoff()) and operating_day(minute_of(span_end()::timestamp)) + 1
