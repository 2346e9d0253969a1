-- Delays repaired where the row itself proves them wrong, and the reason where a row cannot be kept.
with measured as (
    select
        *,
        -- A clock gives a delay only up to whole days. The clipped column has the days of a late flight.
        coalesce(
            if(is_diverted, diverted_arr_delay, arr_delay),
            nullif(arr_delay_clipped, 0)
        ) as stated_arr,
        coalesce(
            dep_delay,
            nullif(dep_delay_clipped, 0),
            same_clock(dep_clock - local_dep, if(is_diverted, -120, coalesce(stated_arr - 720, -120)))
        ) as stated_dep,
        coalesce(is_cancelled, stated_dep is null) as was_cancelled,
        case
            when was_cancelled then null
            when is_diverted then stated_arr
            else coalesce(stated_arr, same_clock(arr_clock - planned_arr_clock, stated_dep - 720))
        end as read_arr
    from scheduled_flights
),

-- No flight gains or loses half a day between its gates, so one of its delays has wrapped by a day. The smaller
-- stands, unless it would mean leaving or arriving hours early.
unwrapped as (
    select
        *,
        coalesce(is_diverted, false) as was_diverted,
        not was_diverted and abs(read_arr - stated_dep) between 721 and 2160 as is_wrapped,
        least(stated_dep, read_arr) + if(least(stated_dep, read_arr) < -180, 1440, 0) as anchor,
        case
            when is_wrapped then same_clock(stated_dep, anchor - 720)
            when stated_dep < -720 then stated_dep + 1440
            -- A diverted flight cannot arrive before it has left.
            when was_diverted and read_arr + sched_block_min < stated_dep - 720 then stated_dep - 1440
            else stated_dep
        end as dep_delay_min,
        case
            when is_wrapped then same_clock(read_arr, anchor - 720)
            when read_arr < -720 then read_arr + 1440
            else read_arr
        end as arr_delay_min
    from measured
),

faulted as (
    select
        *,
        coalesce(fault, case
            when has_unknown_airport then 'unknown airport'
            when origin = dest then 'origin and destination are the same'
            when sched_dep is null then 'scheduled departure is a placeholder that the row cannot recover'
            when sched_block_min is null then 'no scheduled arrival or block time'
            when not was_cancelled and dep_delay_min is null and as_of() is null then 'neither departed nor cancelled'
            when dep_delay_min not between -720 and 10080 or arr_delay_min not between -720 and 10080
                then 'impossible delay'
            -- Wrapped delays nearly all lie here, and with no arrival the row cannot tell whether this is one.
            when was_diverted and arr_delay_min is null and dep_delay_min between 1381 and 1439
                then 'departure delay may be off by a day'
            when arr_delay_min + sched_block_min <= dep_delay_min then 'arrives before it departs'
            when not was_diverted and arr_delay_min - dep_delay_min > 1440 then 'impossible delay'
        end) as row_fault,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        hash(sched_dep, sched_block_min, tail, dep_delay_min, arr_delay_min, was_cancelled, was_diverted) as content
    from unwrapped
),

-- Duplicate = Y marks a code-share swap. Such a row is a flight like any other unless its key repeats.
repeated_ids as (
    select flight_id
    from faulted
    group by all
    having count(*) > 1
),

repeated as (
    select
        row_id,
        if(content = first(content) over same_key, 'duplicate of another row', 'repeated flight key') as reason
    from faulted
    where row_fault is null and flight_id in (select repeated_ids.flight_id from repeated_ids)
    window
        same_key as (
            partition by flight_date, carrier, flight_number, origin, dest
            order by
                is_codeshare_swap, sched_dep, tail is null, arr_delay_min is null, taxi_out_min is null,
                carrier_delay_min is null, content, row_id
        )
    qualify row_number() over same_key > 1
)

select
    faulted.* exclude (is_cancelled, is_diverted),
    faulted.was_cancelled as is_cancelled,
    faulted.was_diverted as is_diverted,
    coalesce(faulted.row_fault, repeated.reason) as reason,
    nullif(concat_ws(
        '; ',
        if(faulted.is_placeholder, 'schedule recovered from actual time and delay', null),
        if(faulted.is_block_repaired, 'block time recovered from the clocks', null),
        if(faulted.dep_delay_min != faulted.stated_dep, 'departure delay was ' || faulted.stated_dep, null),
        if(faulted.arr_delay_min != faulted.read_arr, 'arrival delay was ' || faulted.read_arr, null)
    ), '') as repair,
    -- A grid for the clustering, on which steps grow with the size of the value.
    round(2 * asinh(faulted.dep_delay_min / 15))::integer as delay_cell,
    round(3 * asinh(coalesce(faulted.arr_delay_min - faulted.dep_delay_min, 0) / 15))::integer as en_route_cell,
    round(4 * ln(faulted.sched_block_min / (35 + faulted.distance_km / 13)))::integer as schedule_cell
from faulted
left join repeated on faulted.row_id = repeated.row_id
