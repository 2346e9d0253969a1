-- Each flight of the month with its schedule and its aircraft's four earlier legs. Unlike rotations, this chain keeps
-- cancelled legs: dropping one would reveal its cancellation before that was known.
with packed as (
    select
        *,
        if(tail is null, null, {
            'sched_dep': sched_dep, 'sched_arr': sched_arr, 'dep': dep, 'arr': arr, 'cancelled_at': cancelled_at,
            'wheels_off': wheels_off, 'route': hash(carrier, origin, dest), 'hub': hash(carrier, origin)
        }) as leg
    from legs
    where flight_date >= span_start() - 5
),

chained as (
    select
        * exclude (leg),
        lag(leg, 1) over aircraft as back1,
        lag(leg, 2) over aircraft as back2,
        lag(leg, 3) over aircraft as back3,
        lag(leg, 4) over aircraft as back4,
        lag({
            'flight_number': flight_number, 'origin': hash(origin), 'dest': dest
        }) over aircraft as inbound,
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
),

landings as (
    select
        dest as airport,
        sched_arr // 60 as hour,
        count(*) as arrivals
    from legs
    group by all
),

hubs as (
    select
        carrier,
        origin,
        flight_date,
        count(*) as departures
    from legs
    group by all
),

stops as (
    select
        carrier,
        flight_number,
        flight_date,
        min(sched_dep) as first_dep
    from legs
    where flight_date >= span_start()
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
    chained.cancelled_at,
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
    in_reach(chained.back3, chained.sched_dep) as prev3,
    in_reach(chained.back4, chained.sched_dep) as prev4,
    if(prev1 is null, null, chained.inbound['origin']) as inbound_origin,
    if(prev1 is null, null, chained.inbound['dest'] != chained.origin) as is_inbound_elsewhere,
    if(prev1 is null, null, chained.inbound['flight_number'] = chained.flight_number) as is_through_flight,
    chained.sched_dep - stops.first_dep as since_first_stop_min,
    landings.arrivals - 1 as dest_arrival_density,
    hubs.departures as hub_departures,
    if(chained.tail is null, null, hash('tail', chained.carrier, chained.tail)) as aircraft,
    hash(chained.carrier, chained.local_minute // 120) as shift
from chained
inner join hours on chained.origin = hours.airport and chained.sched_dep // 60 = hours.hour
inner join days as origin_days on chained.origin = origin_days.airport and chained.flight_date = origin_days.flight_date
left join days as dest_days on chained.dest = dest_days.airport and chained.flight_date = dest_days.flight_date
inner join landings on chained.dest = landings.airport and chained.sched_arr // 60 = landings.hour
inner join hubs
    on chained.carrier = hubs.carrier and chained.origin = hubs.origin and chained.flight_date = hubs.flight_date
inner join stops
    on
        chained.carrier = stops.carrier
        and chained.flight_number = stops.flight_number
        and chained.flight_date = stops.flight_date
where chained.flight_date >= span_start()
