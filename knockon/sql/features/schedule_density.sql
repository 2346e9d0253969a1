-- What the schedule alone says of each flight of the span: how busy its airports are, and which leg of the day it is.
-- Reads: legs
-- Variables: span_start
with scheduled as materialized (
    select
        rowid::integer as leg_id,
        hash(origin, flight_date) as origin_day,
        hash(dest, flight_date) as dest_day,
        hash(origin, sched_dep // 60) as origin_hour,
        hash(dest, sched_arr // 60) as dest_hour,
        hash(carrier, origin, flight_date) as hub_day,
        hash(carrier, flight_number, flight_date) as number_day,
        xor(aircraft, hash(flight_date)) as aircraft_day,
        flight_date >= span_start() as is_wanted,
        sched_dep
    from legs
    where flight_date >= span_start() - cutoff_read_days() - 1
),

numbered as (
    select
        *,
        (row_number() over (partition by aircraft_day order by sched_dep, leg_id))::integer as leg_number
    from scheduled
    where is_wanted
),

days as (
    select
        origin_day,
        count(*)::integer as departures
    from scheduled
    group by origin_day
),

hours as (
    select
        origin_hour,
        count(*)::integer as departures
    from scheduled
    group by origin_hour
),

arrival_hours as (
    select
        dest_hour,
        count(*)::integer as arrivals
    from scheduled
    group by dest_hour
),

hubs as (
    select
        hub_day,
        count(*)::integer as departures
    from scheduled
    group by hub_day
),

first_stops as (
    select
        number_day,
        min(sched_dep) as first_dep
    from scheduled
    group by number_day
)

select
    hours.departures - 1 as origin_density,
    arrival_hours.arrivals - 1 as dest_arrival_density,
    hubs.departures as hub_departures,
    numbered.sched_dep - first_stops.first_dep as since_first_stop_min,
    if(numbered.aircraft_day is null, null, numbered.leg_number) as leg_number,
    origin_days.departures as origin_departures,
    dest_days.departures as dest_departures
from numbered
left join days as origin_days on numbered.origin_day = origin_days.origin_day
left join days as dest_days on numbered.dest_day = dest_days.origin_day
left join hours on numbered.origin_hour = hours.origin_hour
left join arrival_hours on numbered.dest_hour = arrival_hours.dest_hour
left join hubs on numbered.hub_day = hubs.hub_day
left join first_stops on numbered.number_day = first_stops.number_day
order by numbered.leg_id
