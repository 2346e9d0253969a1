-- Every row, with its delays repaired where the row itself proves them wrong, and with a reason if it cannot be kept.
-- Reads: flights_to_validate
-- Variables: as_of
with measured as (
    select
        *,
        reported_delay(if(is_diverted, diverted_arr_delay, arr_delay), arr_delay_clipped) as stated_arr,
        -- A clock time does not say which day it is, so the arrival delay decides that where there is one.
        coalesce(reported_delay(dep_delay, dep_delay_clipped), wrap_clock(
            dep_clock - local_dep, coalesce(if(is_diverted, null, stated_arr - 720), earliest_clock_delay())
        )) as stated_dep,
        coalesce(is_cancelled, stated_dep is null) as was_cancelled,
        case
            when was_cancelled then null
            when is_diverted then stated_arr
            else coalesce(stated_arr, wrap_clock(arr_clock - planned_arr_clock, stated_dep - 720))
        end as read_arr
    from flights_to_validate
),

-- No flight gains or loses half a day between its gates, so one of its delays is off by a day. The smaller
-- one is kept, unless it would mean leaving or arriving hours early.
unwrapped as (
    select
        *,
        coalesce(is_diverted, false) as was_diverted,
        not was_diverted and abs(read_arr - stated_dep) between 721 and 2160 as is_wrapped,
        least(stated_dep, read_arr) + if(least(stated_dep, read_arr) < -180, 1440, 0) as anchor,
        case
            when is_wrapped then wrap_clock(stated_dep, anchor - 720)
            when stated_dep < -720 then stated_dep + 1440
            -- A diverted flight cannot arrive before it has left.
            when was_diverted and read_arr + sched_block_min < stated_dep - 720 then stated_dep - 1440
            else stated_dep
        end as dep_delay_min,
        case
            when is_wrapped then wrap_clock(read_arr, anchor - 720)
            when read_arr < -720 then read_arr + 1440
            else read_arr
        end as arr_delay_min
    from measured
),

checked as (
    select
        *,
        coalesce(schedule_error, outcome_error, case
            when has_unknown_airport then 'unknown airport'
            when origin = dest then 'origin and destination are the same'
            when sched_dep is null then 'scheduled departure is a placeholder that the row cannot recover'
            when sched_block_min is null then 'no scheduled arrival or block time'
            when not was_cancelled and dep_delay_min is null and as_of() is null then 'neither departed nor cancelled'
            when not (is_in_bounds(dep_delay_min, 'dep_delay_min') and is_in_bounds(arr_delay_min, 'arr_delay_min'))
                then 'impossible delay'
            -- Delays that are off by a day nearly all lie in this range, and with no arrival there is no way to tell.
            when was_diverted and arr_delay_min is null and dep_delay_min between 1381 and 1439
                then 'departure delay may be off by a day'
            when arr_delay_min + sched_block_min <= dep_delay_min then 'arrives before it departs'
            when not was_diverted and arr_delay_min - dep_delay_min > 1440 then 'impossible delay'
        end) as row_error,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        hash(sched_dep, sched_block_min, tail, dep_delay_min, arr_delay_min, was_cancelled, was_diverted) as content
    from unwrapped
),

-- Duplicate = Y marks a code-share swap. Such a row is a flight like any other unless its key repeats.
repeated_ids as (
    select flight_id
    from checked
    group by all
    having count(*) > 1
),

repeated as (
    select
        row_id,
        if(content = first(content) over same_key, 'duplicate of another row', 'repeated flight key') as reason
    from checked
    where row_error is null and flight_id in (select repeated_ids.flight_id from repeated_ids)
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
    checked.* exclude (is_cancelled, is_diverted),
    checked.was_cancelled as is_cancelled,
    checked.was_diverted as is_diverted,
    coalesce(checked.row_error, repeated.reason) as reason,
    nullif(concat_ws(
        '; ',
        if(checked.is_placeholder, 'schedule recovered from actual time and delay', null),
        if(checked.is_block_repaired, 'block time recovered from the clocks', null),
        if(checked.dep_delay_min != checked.stated_dep, 'departure delay was ' || checked.stated_dep, null),
        if(checked.arr_delay_min != checked.read_arr, 'arrival delay was ' || checked.read_arr, null)
    ), '') as repair,
    -- The grid that anomalies are found on. Its cells are wider for larger values.
    round(2 * asinh(checked.dep_delay_min / 15))::integer as delay_cell,
    round(3 * asinh(coalesce(checked.arr_delay_min - checked.dep_delay_min, 0) / 15))::integer as en_route_cell,
    round(4 * ln(checked.sched_block_min / (35 + checked.distance_km / 13)))::integer as schedule_cell
from checked
left join repeated on checked.row_id = repeated.row_id
