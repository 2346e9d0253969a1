-- What each row of a live forecast's file says beyond the times that are past. It counts only if the file is today's
-- state, since a record does not tell when any of it became known.
-- Reads: timed_flights
select
    coalesce(is_cancelled, false) as is_marked_cancelled,
    coalesce(is_diverted, false) as is_marked_diverted,
    left_after is not null and not has_left as has_later_departure,
    landed_after is not null and not has_landed as has_later_arrival,
    wrap_clock(est_dep_clock - local_dep, earliest_clock_delay()) as est_dep_delay_min,
    wrap_clock(
        est_arr_clock - planned_arr_clock, coalesce(left_after, est_dep_delay_min, 0) + earliest_clock_delay() - 60
    ) as est_arr_delay_min
from timed_flights
