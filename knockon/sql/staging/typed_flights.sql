-- Source rows as numbers and codes, with the first field that could not be read. Errors in the schedule are kept apart
-- from errors in the outcome, because a live forecast ignores the outcome of a flight that is not yet due.
-- Reads: parsed_rows
select
    * exclude (is_damaged, has_dep_delay, has_arr_delay, has_dep_time, has_cancelled, has_diverted)
    replace (within(dep_delay, -99999, 99999) as dep_delay, within(arr_delay, -99999, 99999) as arr_delay),
    case
        when is_damaged then 'wrong number of fields'
        when flight_date is null then 'unreadable date'
        when carrier is null then 'unreadable carrier'
        when flight_number is null then 'unreadable flight number'
        when sched_dep_clock is null then 'unreadable scheduled departure'
    end as schedule_error,
    case
        when dep_delay is null and has_dep_delay then 'unreadable departure delay'
        when arr_delay is null and has_arr_delay then 'unreadable arrival delay'
        when dep_delay is null and dep_clock is null and has_dep_time then 'unreadable departure time'
        when is_cancelled is null and has_cancelled then 'unreadable cancelled flag'
        when is_diverted is null and has_diverted then 'unreadable diverted flag'
        -- Such a number is blanked above, because arithmetic on it could overflow.
        when dep_delay not between -99999 and 99999 or arr_delay not between -99999 and 99999 then 'impossible delay'
    end as outcome_error
from parsed_rows
