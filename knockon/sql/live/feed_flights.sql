-- The file's flights with what counts as known of each. One that has been overdue for too long is a gap in the file.
-- Reads: cleaned_flights, feed_kind
-- Variables: as_of, longest_wait_hours
select
    cleaned_flights.* replace (
        is_cancelled or (is_marked_cancelled and arr_utc is null and not feed_kind.is_record) as is_cancelled,
        is_marked_diverted and not feed_kind.is_record as is_marked_diverted,
        has_later_departure and feed_kind.is_record as has_later_departure,
        has_later_arrival and feed_kind.is_record as has_later_arrival,
        if(feed_kind.is_record, null, coalesce(est_dep_delay_min, est_arr_delay_min)) as est_dep_delay_min,
        if(feed_kind.is_record, null, est_arr_delay_min) as est_arr_delay_min
    ),
    minute_of(sched_dep_utc) as sched_dep,
    minute_of(sched_arr_utc) as sched_arr,
    minute_of(dep_utc) as dep,
    minute_of(arr_utc) as arr,
    dep is null and not is_cancelled and sched_dep < as_of() - getvariable('longest_wait_hours') * 60 as is_lost
from cleaned_flights
cross join feed_kind
