-- The flights of the user's file, in the columns that features are built from, and with what the output needs.
-- In today's state, a cancelled flight frees its aircraft, and a flight that its aircraft cannot reach does without it.
-- A what-if can cancel a flight, or give it another aircraft. The file's estimates then no longer hold for it.
-- Reads: feed_kind, plan_changes, presumed_flights
-- Variables: ferry_min
with planned as (
    select
        flights.* replace (
            coalesce(new_tail, tail) as tail,
            is_cancelled or is_called_off is true as is_cancelled,
            if(is_called_off, null, presumed_dep) as presumed_dep,
            if(is_called_off, null, presumed_arr) as presumed_arr,
            if(is_called_off is null, est_dep_delay_min, null) as est_dep_delay_min,
            if(is_called_off is null, est_arr_delay_min, null) as est_arr_delay_min
        ),
        is_called_off is true as is_called_off
    from presumed_flights as flights
    left join plan_changes using (flight_date, carrier, flight_number, origin, dest)
),

linked as (
    select
        planned.*,
        not feed_kind.is_record as is_state,
        if(tail is null or is_cancelled, null, lag({
            'name': carrier || flight_number, 'dest': dest, 'sched_arr': sched_arr, 'dep': dep, 'arr': arr,
            'est_arr': sched_arr + est_arr_delay_min
        }) over (partition by carrier, tail, is_cancelled order by sched_dep, flight_number, origin)) as inbound
    from planned
    cross join feed_kind
),

checked as (
    select
        *,
        coalesce(
            is_state and dep is null and inbound.arr is null and sched_dep - inbound.sched_arr
            < if(inbound.dest = origin, swapped_turn_min(), getvariable('ferry_min')), false
        ) as is_impossible
    from linked
)

select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    if(is_impossible or is_called_off or (is_state and is_cancelled), null, checked.tail) as tail,
    distance_km,
    sched_dep_local,
    sched_dep_utc,
    sched_arr_utc,
    timestamp_of(coalesce(dep, presumed_dep)) as dep_utc,
    timestamp_of(coalesce(arr, presumed_arr)) as arr_utc,
    taxi_out_min,
    is_cancelled,
    is_diverted,
    checked.tail as given_tail,
    source_row,
    cutoff,
    est_dep_delay_min,
    est_arr_delay_min,
    if(
        inbound.dep is not null and inbound.arr is null and not is_impossible, inbound.est_arr - sched_dep, null
    ) as inbound_est_arr_min,
    case
        when is_cancelled then 'cancelled'
        when arr is not null or (presumed_arr is not null and dep is not null) then 'arrived'
        when is_marked_diverted then 'diverted'
        when presumed_dep is not null then if(is_bare_schedule, 'arrived', 'unreported')
    end as given_status,
    if(is_impossible, format(
        'impossible rotation: {} is not due into {} on {} until {} UTC',
        checked.tail, inbound.dest, inbound.name, strftime(timestamp_of(inbound.sched_arr), '%H:%M')
    ), null) as warning
from checked
