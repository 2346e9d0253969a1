-- Each reason for which rows were left out, with how many there are and three examples. The commonest comes first.
-- Reads: rejected_rows
select
    reason,
    count(*) as row_count,
    bool_or(has_error) and reason != 'no outcome yet' as is_unusable,
    min(concat_ws(' ', flight_date, carrier, flight_number, origin, dest, sched_dep_time), 3) as examples
from rejected_rows
group by reason
order by row_count desc, reason asc
