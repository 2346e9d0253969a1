-- Source rows as numbers and codes. Clocks are minutes after local midnight, and 2400 is the end of the day.
with typed as (
    select
        row_id,
        day as flight_date,
        -- A code that several airlines have used reads "OH (1)" for the earlier ones.
        nullif(regexp_extract(upper(carrier), '^\W*([A-Z0-9]{2})\W*(\(\d+\))?\W*$', 1), '') as carrier,
        within(whole_number(flight_number), 0, 99999) as flight_number,
        upper(tidy(origin)) as origin,
        upper(tidy(dest)) as dest,
        case
            when is_blank(tail) or regexp_matches(upper(tail), '^\W*(UNKNOWN?|N?0+|.*NKNO.*)\W*$') then null
            -- Allegiant omits the N.
            else regexp_replace(upper(tidy(tail)), '^([1-9]\d{0,3}[A-Z]{1,2})$', 'N\1')
        end as tail,
        clock(sched_dep_time) as sched_dep_clock,
        clock(sched_arr_time) as sched_arr_clock,
        whole_number(sched_elapsed) as sched_block,
        clock(dep_time) as dep_clock,
        clock(arr_time) as arr_clock,
        whole_number(dep_delay) as dep_delay,
        whole_number(arr_delay) as arr_delay,
        whole_number(dep_delay_clipped) as dep_delay_clipped,
        whole_number(arr_delay_clipped) as arr_delay_clipped,
        whole_number(diverted_arr_delay) as diverted_arr_delay,
        within(whole_number(taxi_out), 0, 1439) as taxi_out_min,
        within(whole_number(taxi_in), 0, 1439) as taxi_in_min,
        flag(cancelled) as is_cancelled,
        flag(diverted) as is_diverted,
        coalesce(upper(tidy(codeshare_swap)) = 'Y', false) as is_codeshare_swap,
        case upper(tidy(cancellation_code))
            when 'A' then 'carrier' when 'B' then 'weather' when 'C' then 'nas' when 'D' then 'security'
        end as cancellation_cause,
        whole_number(carrier_delay) as carrier_delay_min,
        whole_number(weather_delay) as weather_delay_min,
        whole_number(nas_delay) as nas_delay_min,
        whole_number(security_delay) as security_delay_min,
        whole_number(late_aircraft_delay) as late_aircraft_delay_min,
        damaged_line is not null as is_damaged,
        dep_delay as dep_delay_text,
        arr_delay as arr_delay_text,
        dep_time as dep_time_text,
        cancelled as cancelled_text,
        diverted as diverted_text
    from source_rows
)

select
    * exclude (is_damaged, dep_delay_text, arr_delay_text, dep_time_text, cancelled_text, diverted_text)
    replace (within(dep_delay, -99999, 99999) as dep_delay, within(arr_delay, -99999, 99999) as arr_delay),
    case
        when is_damaged then 'wrong number of fields'
        when flight_date is null then 'unreadable date'
        when carrier is null then 'unreadable carrier'
        when flight_number is null then 'unreadable flight number'
        when sched_dep_clock is null then 'unreadable scheduled departure'
        when dep_delay is null and not is_blank(dep_delay_text) then 'unreadable departure delay'
        when arr_delay is null and not is_blank(arr_delay_text) then 'unreadable arrival delay'
        when dep_delay is null and dep_clock is null and not is_blank(dep_time_text) then 'unreadable departure time'
        when is_cancelled is null and not is_blank(cancelled_text) then 'unreadable cancelled flag'
        when is_diverted is null and not is_blank(diverted_text) then 'unreadable diverted flag'
        when dep_delay not between -99999 and 99999 or arr_delay not between -99999 and 99999 then 'impossible delay'
    end as fault
from typed
