-- The schedule in UTC. Only the departure is converted, and the block time added to it: the arrival's date is not in
-- the file. The arrival clock then serves as a check, and as the block time where that is missing.
-- Reads: airports, typed_flights, utc_offsets
with recovered as (
    select
        *,
        -- Some carriers filed 0000 for both scheduled times. The actual time and the delay give the true one.
        sched_dep_clock = 0
        and coalesce(sched_arr_clock = 0, wrap_clock(dep_clock - dep_delay, 0) != 0, false) as is_placeholder,
        minute_of(flight_date::timestamp) as midnight,
        midnight + if(is_placeholder, wrap_clock(dep_clock - dep_delay, 0), sched_dep_clock) as local_dep,
        if(is_placeholder, arr_clock - arr_delay, sched_arr_clock) as local_arr_clock
    from typed_flights
),

placed as (
    select
        recovered.*,
        origins.code is null or dests.code is null as has_unknown_airport,
        round(great_circle_km(origins.latitude, origins.longitude, dests.latitude, dests.longitude)) as distance_km,
        dests.time_zone as dest_zone,
        offsets.first_offset - offsets.utc_offset as repeated_min,
        -- In the hour that autumn repeats, a clock time has two readings in UTC. This is the later one.
        recovered.local_dep - offsets.utc_offset as second_reading
    from recovered
    left join airports as origins on recovered.origin = origins.code
    left join airports as dests on recovered.dest = dests.code
    left join utc_offsets as offsets
        on origins.time_zone = offsets.time_zone and recovered.local_dep // 60 = offsets.local_hour
),

-- The destination's offset as the flight leaves places the arrival clock to within an hour, and so on its day.
arriving as (
    select
        placed.*,
        wrap_clock(placed.local_arr_clock, placed.second_reading + offsets.utc_offset - 90) as local_arr
    from placed
    left join utc_offsets as offsets
        on placed.dest_zone = offsets.time_zone and placed.second_reading // 60 = offsets.local_hour
),

compared as (
    select
        arriving.*,
        arriving.local_arr - offsets.utc_offset - arriving.second_reading as clock_block,
        offsets.first_offset - offsets.utc_offset as arr_repeated_min,
        clock_block - arriving.sched_block as clock_error
    from arriving
    left join utc_offsets as offsets
        on arriving.dest_zone = offsets.time_zone and arriving.local_arr // 60 = offsets.local_hour
)

select
    * exclude (
        midnight, local_arr_clock, dest_zone, repeated_min, second_reading, local_arr, clock_block, arr_repeated_min,
        clock_error, sched_block
    ),
    -- In the repeated hour, take the reading that agrees with the other end of the flight.
    second_reading - if(clock_error = -repeated_min, repeated_min, 0) as sched_dep,
    if(clock_error in (-repeated_min, arr_repeated_min), 0, clock_error) as arr_clock_error_min,
    coalesce(within_bounds(sched_block, 'sched_block_min'), within(clock_block, 1, 1200)) as sched_block_min,
    coalesce(not is_in_bounds(sched_block, 'sched_block_min'), false) as is_block_repaired,
    wrap_clock(local_arr_clock, 0) as planned_arr_clock
from compared
