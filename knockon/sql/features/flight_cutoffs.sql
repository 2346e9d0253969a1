-- Each flight of the span with its schedule, the cutoffs at which it had not yet left, and the keys that are looked up
-- at each cutoff (by_origin and the like). The three tables hold the same flights in the same order.
-- Reads: earlier_legs, legs, schedule_density
-- Variables: as_of, horizons_min, span_start
with span_legs as (
    select * from legs
    where flight_date >= span_start()
)

select
    * exclude (
        key_order, is_diverted, aircraft, local_minute, sched_arr, dep, wheels_off, arr, cancelled_at, gone_at,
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
    list_filter(
        if(as_of() is null, list_transform(getvariable('horizons_min'), lambda ahead: sched_dep - ahead), [as_of()]),
        lambda minutes: coalesce(least(dep, cancelled_at) > minutes, true)
    ) as cutoff_list,
    hash(origin) as by_origin,
    hash(dest) as by_dest,
    hash(carrier) as by_carrier,
    hash(carrier, origin) as by_hub,
    hash(carrier, flight_number, origin, dest) as by_flight_number,
    hash(carrier, local_minute // 120) as by_shift,
    aircraft as by_aircraft,
    inbound['origin'] as by_upline,
    inbound['hub'] as by_upline_hub,
    inbound['route'] as by_route1,
    -- Sorted by day, origin and time, neighbouring rows look up the same entries and compress better.
    (((flight_date - span_start()) * 65536 + (by_origin % 65536)::integer) * 2048 + local_minute) * 33554432
    + key_order as sort_key
from span_legs
positional join schedule_density
positional join earlier_legs
