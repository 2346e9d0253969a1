-- Flights that the file shows as still on the gate, but that must have left. Without this, a bare schedule would look
-- like a network in which nothing has left all day.
-- Reads: cleaned_flights
-- Variables: as_of, longest_wait_hours
with overdue as (
    select *
    from cleaned_flights
    where dep_utc is null and not is_cancelled and minute_of(sched_dep_utc) <= as_of()
),

file_summary as (
    select count(dep_utc) = 0 and (select count(*) from overdue) > 5 as has_no_actual_times
    from cleaned_flights
)

select
    overdue.row_id,
    file_summary.has_no_actual_times
from overdue
cross join file_summary
where
    file_summary.has_no_actual_times
    or minute_of(overdue.sched_dep_utc) < as_of() - getvariable('longest_wait_hours') * 60
