-- Source rows as numbers, with the first field that could not be read. Errors in the schedule are kept apart from
-- errors in the outcome, because a live forecast ignores the outcome of a flight that is not yet due.
-- Reads: clocked_flights
select
    * replace (
        -- BTS gives a diverted flight its arrival time but no arrival delay, which tells even without the flag.
        case
            when is_diverted is not null then is_diverted
            when diverted_arr_delay is not null then true
            when coalesce(arr_delay, arr_delay_clipped) is not null then false
            when arr_clock = sched_arr_clock then false  -- spreadsheets can show a delay of zero as a dash
            when has_arr_delays and arr_clock is not null and (dep_delay is not null or not has_dep_delays) then true
        end as is_diverted
    ),
    case
        when is_cut then 'the file may be cut short in this row: if it is whole, end it with a line break'
        when is_damaged then 'wrong number of fields'
        when not has_date then 'unreadable date'
        when not has_carrier then 'unreadable carrier'
        when not has_flight_number then 'unreadable flight number'
        when sched_dep_clock is null then 'unreadable scheduled departure'
        when is_on_another_day and not has_unknown_airport
            then 'scheduled departure is not on the flight''s date, by the origin''s clock'
    end as schedule_error,
    case
        when is_dep_delay_unreadable then 'unreadable departure delay'
        when is_arr_delay_unreadable then 'unreadable arrival delay'
        when is_dep_time_unreadable and dep_delay is null then 'unreadable departure time'
        when is_arr_time_unreadable and arr_delay is null and not has_arr_delays then 'unreadable arrival time'
        when is_cancelled_unreadable then 'unreadable cancelled flag'
        when is_diverted_unreadable then 'unreadable diverted flag'
        when has_huge_delay then 'impossible delay'
    end as outcome_error
from clocked_flights
