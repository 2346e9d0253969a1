-- Each flight of the month with its schedule and its aircraft's three earlier legs. Unlike rotations, this chain keeps
-- cancelled legs: dropping one would reveal its cancellation before that was known.
with packed as (
    select
        *,
        if(tail is null, null, {
            'sched_dep': sched_dep, 'sched_arr': sched_arr, 'dep': dep, 'arr': arr, 'cancelled_at': cancelled_at,
            'dest': dest
        }) as leg
    from legs
    where flight_date >= month_start() - 5
),

chained as (
    select
        * exclude (leg),
        lag(leg, 1) over aircraft as back1,
        lag(leg, 2) over aircraft as back2,
        lag(leg, 3) over aircraft as back3,
        if(tail is null, null, row_number() over (
            partition by carrier, tail, flight_date order by sched_dep, flight_number, origin, dest
        )) as leg_number
    from packed
    window aircraft as (partition by carrier, tail order by sched_dep, flight_number, origin, dest, flight_date)
),

days as (
    select
        origin as airport,
        flight_date,
        count(*) as departures
    from legs
    group by all
),

hours as (
    select
        origin as airport,
        sched_dep // 60 as hour,
        count(*) as departures
    from legs
    group by all
)

select
    chained.flight_date,
    chained.carrier,
    chained.flight_number,
    chained.origin,
    chained.dest,
    chained.sched_dep,
    chained.dep,
    chained.distance_km,
    chained.leg_number,
    hash(chained.carrier, chained.flight_number, chained.origin, chained.dest) as service,
    moment_of(chained.sched_dep) as sched_dep_utc,
    month(chained.flight_date) as month_of_year,
    isodow(chained.flight_date) as day_of_week,
    chained.sched_arr - chained.sched_dep as sched_block_min,
    chained.local_minute / 60 as dep_hour,
    (chained.local_minute + sched_block_min) / 60 as arr_hour,
    size_class(origin_days.departures) as origin_size_class,
    size_class(dest_days.departures) as dest_size_class,
    hours.departures - 1 as origin_density,
    in_reach(chained.back1, chained.sched_dep) as prev1,
    in_reach(chained.back2, chained.sched_dep) as prev2,
    in_reach(chained.back3, chained.sched_dep) as prev3
from chained
inner join hours on chained.origin = hours.airport and chained.sched_dep // 60 = hours.hour
inner join days as origin_days on chained.origin = origin_days.airport and chained.flight_date = origin_days.flight_date
left join days as dest_days on chained.dest = dest_days.airport and chained.flight_date = dest_days.flight_date
where chained.flight_date >= month_start()
