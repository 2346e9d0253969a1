-- Every row, with its delays repaired where the row itself proves them wrong, and with a reason if it cannot be kept.
-- Reads: flights_to_validate
-- Variables: as_of
with with_arrival as (
    select
        *,
        coalesce(is_diverted, false) as was_diverted,
        reported_delay(if(is_diverted, diverted_arr_delay, arr_delay), arr_delay_clipped) as stated_arr
    from flights_to_validate
),

with_departure as (
    select
        *,
        -- A clock time does not say which day it is, so the arrival delay decides that where there is one.
        coalesce(reported_delay(dep_delay, dep_delay_clipped), wrap_clock(
            dep_clock - local_dep, coalesce(if(is_diverted, null, stated_arr - 720), earliest_clock_delay())
        )) as stated_dep
    from with_arrival
),

measured as (
    select
        *,
        coalesce(is_cancelled, stated_dep is null and stated_arr is null and not is_pending) as was_cancelled,
        case
            when was_cancelled then null
            when is_diverted then stated_arr
            else coalesce(stated_arr, wrap_clock(arr_clock - planned_arr_clock, stated_dep - 720))
        end as read_arr
    from with_departure
),

-- No flight gains or loses half a day between its gates, so one of its delays is off by a day. The smaller
-- one is kept, unless it would mean leaving or arriving hours early.
unwrapped as (
    select
        *,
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
)

select
    sched_block_min,
    distance_km,
    dep_delay_min,
    arr_delay_min,
    taxi_out_min,
    arr_clock_error_min,
    was_cancelled as is_cancelled,
    coalesce(unwrapped.is_diverted, if(was_cancelled, false, null)) as is_diverted,
    not was_cancelled and is_extreme_delay(dep_delay_min) as is_extreme,
    timestamp_of(sched_dep) as sched_dep_utc,
    timestamp_of(sched_dep + sched_block_min) as sched_arr_utc,
    timestamp_of(local_dep) as sched_dep_local,
    timestamp_of(sched_dep + dep_delay_min) as dep_utc,
    timestamp_of(sched_dep + sched_block_min + arr_delay_min) as arr_utc,
    -- A flight that returned to its gate first left it in the day before it finally did.
    if(first_dep_clock is null, null, timestamp_of(
        sched_dep + wrap_clock(first_dep_clock - local_dep, coalesce(dep_delay_min - 1380, earliest_clock_delay()))
    )) as first_dep_utc,
    case
        when schedule_error is not null then schedule_error
        when outcome_error is not null then outcome_error
        when has_unknown_airport then 'unknown airport'
        when is_round_trip then 'origin and destination are the same'
        when sched_dep is null then 'scheduled departure is a placeholder that the row cannot recover'
        when sched_block_min is null then 'no scheduled arrival or block time'
        when not was_cancelled and dep_delay_min is null and as_of() is null
            then if(is_pending, 'no outcome yet', 'neither departed nor cancelled')
        when not (is_in_bounds(dep_delay_min, 'dep_delay_min') and is_in_bounds(arr_delay_min, 'arr_delay_min'))
            then 'impossible delay'
        -- Delays that are off by a day nearly all lie in this range, and with no arrival there is no way to tell.
        when was_diverted and arr_delay_min is null and dep_delay_min between 1381 and 1439
            then 'departure delay may be off by a day'
        when arr_delay_min + sched_block_min <= dep_delay_min then 'arrives before it departs'
        when not was_diverted and arr_delay_min - dep_delay_min > 1440 then 'impossible delay'
    end as row_error,
    case
        when is_placeholder or is_block_repaired or dep_delay_min != stated_dep or arr_delay_min != read_arr
            then concat_ws(
                '; ',
                if(is_placeholder, 'schedule recovered from actual time and delay', null),
                if(is_block_repaired, 'block time recovered from the clocks', null),
                if(dep_delay_min != stated_dep, 'departure delay was ' || stated_dep, null),
                if(arr_delay_min != read_arr, 'arrival delay was ' || read_arr, null)
            )
    end as repair
from unwrapped
