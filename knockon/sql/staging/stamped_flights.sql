-- Rows whose times may come with a date or a zone, as local clocks and delays. A delay or a block time that the row
-- states is kept.
-- Reads: flight_values
with leaving as (
    select
        *,
        stamp_utc(
            sched_dep_stamp, sched_dep_clock, midnight, origin_zone, to_utc(midnight, origin_zone)
        ) as stamped_sched_dep,
        coalesce(stamped_sched_dep, to_utc(midnight + sched_dep_clock, origin_zone)) as due_out,
        due_out + earliest_clock_delay() as earliest
    from flight_values
),

in_utc as (
    select
        *,
        stamp_utc(sched_arr_stamp, sched_arr_clock, midnight, dest_zone, due_out) as stamped_sched_arr,
        stamp_utc(dep_stamp, dep_clock, midnight, origin_zone, earliest) as stamped_dep,
        stamp_utc(arr_stamp, arr_clock, midnight, dest_zone, coalesce(stamped_dep, earliest)) as stamped_arr,
        stamp_utc(first_dep_stamp, first_dep_clock, midnight, origin_zone, earliest) as stamped_first_dep,
        stamp_utc(est_dep_stamp, est_dep_clock, midnight, origin_zone, earliest) as stamped_est_dep,
        stamp_utc(est_arr_stamp, est_arr_clock, midnight, dest_zone, due_out) as stamped_est_arr
    from leaving
),

due as (
    select
        *,
        to_local(stamped_sched_dep, origin_zone) - midnight as stamped_clock,
        coalesce(
            stamped_sched_arr,
            due_out + sched_block,
            to_utc(wrap_clock(sched_arr_clock, to_local(due_out, dest_zone) - 90), dest_zone)
        ) as due_in
    from in_utc
)

select
    * replace (
        coalesce(stamped_clock, sched_dep_clock) as sched_dep_clock,
        coalesce(to_local(stamped_sched_arr, dest_zone) % 1440, sched_arr_clock) as sched_arr_clock,
        coalesce(to_local(stamped_dep, origin_zone) % 1440, dep_clock) as dep_clock,
        coalesce(to_local(stamped_arr, dest_zone) % 1440, arr_clock) as arr_clock,
        coalesce(to_local(stamped_first_dep, origin_zone) % 1440, first_dep_clock) as first_dep_clock,
        coalesce(to_local(stamped_est_dep, origin_zone) % 1440, est_dep_clock) as est_dep_clock,
        coalesce(to_local(stamped_est_arr, dest_zone) % 1440, est_arr_clock) as est_arr_clock,
        coalesce(sched_block, stamped_sched_arr - due_out) as sched_block,
        coalesce(dep_delay, stamped_dep - due_out) as dep_delay,
        -- An arrival time with no delay beside it marks a diversion, in a file that gives delays.
        coalesce(arr_delay, if(has_arr_delays, null, stamped_arr - due_in)) as arr_delay
    ),
    coalesce(stamped_clock not between 0 and 1440, false) as is_on_another_day
from due
