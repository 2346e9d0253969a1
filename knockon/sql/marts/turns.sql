-- Each flown leg with its lateness at three points (the inbound's arrival, its departure and its arrival), and the
-- buffers between them. A buffer is the scheduled time beyond what a quick turn or flight took in the same weeks. Legs
-- are chained in the order flown, which after a swap is not the order of their schedules.
-- Reads: flights
-- Variables: span_start
with ordered as (
    select
        flight_date,
        carrier,
        flight_number,
        origin,
        dest,
        tail,
        sched_dep_utc,
        sched_block_min,
        dep_delay_min,
        arr_delay_min,
        is_diverted,
        aircraft_id(carrier, tail) as aircraft,
        row_number() over as_flown as leg_number,
        if(tail is null, null, lag({
            'dest': dest, 'sched_dep': minute_of(sched_dep_utc), 'sched_arr': minute_of(sched_arr_utc),
            'delay': arr_delay_min, 'ended_elsewhere': is_diverted and arr_delay_min is null
        }) over as_flown) as earlier,
        if_same_rotation(earlier, minute_of(sched_dep_utc)) as inbound
    from flights
    where not is_cancelled and flight_date >= span_start() - rotation_read_days()
    window as_flown as (
        partition by aircraft_id(carrier, tail) order by dep_utc, flight_number, origin, dest, flight_date
    )
),

flown as (
    select
        * exclude (earlier, inbound),
        coalesce(inbound['ended_elsewhere'], false) as follows_diversion,
        if(inbound['dest'] = origin, inbound['delay'], null) as inbound_delay_min,
        minute_of(sched_dep_utc) - inbound['sched_arr'] as sched_turn_min,
        sched_turn_min + dep_delay_min - inbound_delay_min as turn_min,
        if(inbound_delay_min > 0, within(turn_min, 1, 120), null) as quick_turn_min,
        if(is_diverted, null, sched_block_min + arr_delay_min - dep_delay_min) as block_min
    from ordered
),

hubs as (
    select
        carrier,
        origin,
        quantile_disc(quick_turn_min, 0.25) as turn_min
    from flown
    group by all
    having count(quick_turn_min) >= 20
),

carriers as (
    select
        carrier,
        quantile_disc(quick_turn_min, 0.25) as turn_min
    from flown
    group by all
    having count(quick_turn_min) >= 20
),

fleet as (
    select
        aircraft,
        sum(count(*)) over (order by aircraft)::bigint - count(*) as legs_before
    from flown
    group by aircraft
),

routes as (
    select
        carrier,
        origin,
        dest,
        quantile_disc(block_min, 0.25) as block_min
    from flown
    group by all
)

select
    flown.* exclude (aircraft, leg_number, turn_min, quick_turn_min, block_min),
    fleet.legs_before + flown.leg_number as leg_id,
    greatest(flown.dep_delay_min, 0) as dep_late_min,
    -- BTS gives no arrival for a leg that ended elsewhere. The next leg's lateness is taken to be what it brought.
    if(flown.follows_diversion, dep_late_min, greatest(flown.inbound_delay_min, 0)) as inbound_late_min,
    case
        when flown.follows_diversion then 0
        when flown.inbound_delay_min is not null
            then greatest(flown.sched_turn_min - coalesce(hubs.turn_min, carriers.turn_min, 35), 0)
    end as ground_buffer_min,
    if(flown.arr_delay_min < 0, 0, flown.arr_delay_min) as arr_late_min,
    greatest(flown.sched_block_min - routes.block_min, 0) as block_buffer_min
from flown
left join fleet on flown.aircraft = fleet.aircraft
left join hubs on flown.carrier = hubs.carrier and flown.origin = hubs.origin
left join carriers on flown.carrier = carriers.carrier
left join routes on flown.carrier = routes.carrier and flown.origin = routes.origin and flown.dest = routes.dest
