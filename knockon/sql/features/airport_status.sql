-- Every hour of the month's days, on each airport's own clock, with trailing windows that end as the hour starts.
-- Reads: airports, flights
-- Variables: span_start
with legs as materialized (
    select
        flight_date,
        origin,
        minute_of(sched_dep_utc) as sched_dep,
        minute_of(dep_utc) as dep
    from flights
    where flight_date >= span_start() - history_read_days()
),

departures as (
    select
        origin as airport,
        dep // 60 as hour,
        count(*) as departed,
        sum(greatest(dep - sched_dep, 0)) as delay
    from legs
    where dep is not null
    group by all
),

schedule as (
    select
        origin as airport,
        sched_dep // 60 as hour,
        count(*) as density
    from legs
    group by all
),

calendar as (
    select max(flight_date) as last_day from legs
),

spans as (
    select
        airports.code as airport,
        minute_of(local_to_utc(airports.time_zone, span_start()::timestamp)) // 60 as first_hour,
        minute_of(local_to_utc(airports.time_zone, (calendar.last_day + 1)::timestamp)) // 60 as end_hour
    from airports
    cross join calendar
    where airports.code in (
        select legs.origin from legs
        where legs.flight_date >= span_start()
    )
),

hours as (
    select
        airport,
        first_hour,
        unnest(range(first_hour - history_days() * 24, end_hour)) as hour
    from spans
)

select
    hours.airport,
    timestamp_of(hours.hour * 60) as hour_utc,
    max(departures.departed) over (
        by_time rows between history_days() * 24 preceding and 1 preceding  -- noqa: PRS
    ) as peak_capacity,
    coalesce(schedule.density, 0) as density,
    coalesce(schedule.density, 0) / peak_capacity as utilisation,
    coalesce(lag(departures.delay) over by_time, 0) as delay_past_hour_min
from hours
left join departures on hours.airport = departures.airport and hours.hour = departures.hour
left join schedule on hours.airport = schedule.airport and hours.hour = schedule.hour
window by_time as (partition by hash(hours.airport) order by hours.hour)
qualify hours.hour >= hours.first_hour
