-- Each flight of the span with its schedule, its cutoffs, and the keys that are looked up
-- at each cutoff (by_origin and the like). The four tables hold the same flights in the same order.
-- Reads: cutoff_lists, earlier_legs, legs, schedule_density
-- Variables: span_start
with span_legs as (
    select
        *,
        rowid::integer as leg_id
    from legs
    where flight_date >= span_start()
)

select
    * exclude (
        key_order, is_diverted, aircraft, corridor, local_minute, sched_arr, arr, cancelled_at,
        inbound, origin_departures, dest_departures
    ),
    timestamp_of(sched_dep) as sched_dep_utc,
    month(flight_date)::integer as month_of_year,
    isodow(flight_date)::integer as day_of_week,
    sched_arr - sched_dep as sched_block_min,
    (local_minute / 60)::float as dep_hour,
    ((local_minute + sched_block_min) / 60)::float as arr_hour,
    size_class(origin_departures) as origin_size_class,
    size_class(dest_departures) as dest_size_class,
    inbound['dest'] != hash(origin) as is_inbound_elsewhere,
    inbound['flight_number'] = flight_number as is_through_flight,
    inbound['flight_number'] as inbound_flight_number,
    inbound['origin'] as inbound_origin,
    inbound['origin'] = origin as is_upline_here,
    hash(origin) as by_origin,
    hash(dest) as by_dest,
    hash(carrier) as by_carrier,
    hash(carrier, origin) as by_hub,
    hash(carrier, flight_number, origin, dest) as by_flight_number,
    hash(carrier, local_minute // 120) as by_shift,
    aircraft as by_aircraft,
    hash(carrier, origin, dest) as by_route,
    hash(origin, dest) as by_city_pair,
    hash(origin, flight_date) as by_origin_day,
    hash(carrier, flight_date) as by_carrier_day,
    corridor as by_corridor,
    hash(origin, sched_dep % 1440 // 120) as by_origin_hour,
    hash(dest, sched_arr % 1440 // 120) as by_dest_hour,
    if(inbound is null, null, hash(inbound['origin'])) as by_upline,
    inbound['hub'] as by_upline_hub,
    inbound['route'] as by_route1,
    -- Sorted by day, origin and time, neighbouring rows look up the same entries and compress better.
    (((flight_date - span_start()) * 65536 + (by_origin % 65536)::integer) * 2048 + local_minute) * 33554432
    + key_order as sort_key
from span_legs
positional join schedule_density
positional join earlier_legs
positional join cutoff_lists
where len(cutoff_list) > 0
