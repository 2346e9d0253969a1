-- The schedule in UTC. Only the departure is converted, and the block time added to it: the arrival's date is not in
-- the file. The arrival clock then serves as a check, and as the block time where that is missing.
-- Reads: typed_flights
with flagged as (
    select
        *,
        -- Some carriers filed 0000 for both scheduled times. The actual time and the delay give the true one.
        case
            when sched_dep_clock != 0 then false
            else coalesce(sched_arr_clock = 0, wrap_clock(dep_clock - dep_delay, 0) != 0, false)
        end as is_placeholder
    from typed_flights
),

recovered as (
    select
        *,
        midnight + if(is_placeholder, wrap_clock(dep_clock - dep_delay, 0), sched_dep_clock) as local_dep,
        if(is_placeholder, arr_clock - arr_delay, sched_arr_clock) as local_arr_clock
    from flagged
),

placed as (
    select
        *,
        repeated_minutes(local_dep, origin_zone) as repeated_min,
        -- In the hour that autumn repeats, a clock time has two readings in UTC. This is the later one.
        to_utc(local_dep, origin_zone) as second_reading
    from recovered
),

-- The destination's clock as the flight leaves places the arrival clock to within an hour, and so on its day.
arriving as (
    select
        *,
        wrap_clock(local_arr_clock, to_local(second_reading, dest_zone) - 90) as local_arr
    from placed
),

compared as (
    select
        *,
        to_utc(local_arr, dest_zone) - second_reading as clock_block,
        repeated_minutes(local_arr, dest_zone) as arr_repeated_min
    from arriving
)

select
    * exclude (local_arr_clock, repeated_min, second_reading, local_arr, clock_block, arr_repeated_min, sched_block),
    -- In the repeated hour, take the reading that agrees with the other end of the flight.
    second_reading - if(sched_block - clock_block = repeated_min, repeated_min, 0) as sched_dep,
    if(
        sched_block - clock_block = repeated_min or clock_block - sched_block = arr_repeated_min,
        0, clock_block - sched_block
    ) as arr_clock_error_min,
    coalesce(within_bounds(sched_block, 'sched_block_min'), within(clock_block, 1, 1200)) as sched_block_min,
    coalesce(not is_in_bounds(sched_block, 'sched_block_min'), false) as is_block_repaired,
    wrap_clock(local_arr_clock, 0) as planned_arr_clock
from compared
