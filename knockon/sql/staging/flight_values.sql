-- What each distinct value in a BTS column means. Clocks are minutes after local midnight, and 2400 ends the day.
-- Reads: distinct_values
select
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
    { 'sched_dep_clock': clock(sched_dep_time) } as sched_dep_time,
    { 'sched_arr_clock': clock(sched_arr_time) } as sched_arr_time,
    { 'sched_block': whole_number(sched_elapsed) } as sched_elapsed,
    { 'dep_clock': clock(dep_time), 'has_dep_time': not is_blank(dep_time) } as dep_time,
    { 'arr_clock': clock(arr_time) } as arr_time,
    { 'dep_delay': whole_number(dep_delay), 'has_dep_delay': not is_blank(dep_delay) } as dep_delay,
    { 'arr_delay': whole_number(arr_delay), 'has_arr_delay': not is_blank(arr_delay) } as arr_delay,
    whole_number(dep_delay_clipped) as dep_delay_clipped,
    whole_number(arr_delay_clipped) as arr_delay_clipped,
    whole_number(diverted_arr_delay) as diverted_arr_delay,
    { 'taxi_out_min': within(whole_number(taxi_out), 0, 1439) } as taxi_out,
    { 'taxi_in_min': within(whole_number(taxi_in), 0, 1439) } as taxi_in,
    { 'is_cancelled': flag(cancelled), 'has_cancelled': not is_blank(cancelled) } as cancelled,
    { 'is_diverted': flag(diverted), 'has_diverted': not is_blank(diverted) } as diverted,
    { 'is_codeshare_swap': coalesce(upper(tidy(codeshare_swap)) = 'Y', false) } as codeshare_swap,
    {
        'cancellation_cause': case upper(tidy(cancellation_code))
            when 'A' then 'carrier' when 'B' then 'weather' when 'C' then 'nas' when 'D' then 'security'
        end
    } as cancellation_code,
    { 'carrier_delay_min': whole_number(carrier_delay) } as carrier_delay,
    { 'weather_delay_min': whole_number(weather_delay) } as weather_delay,
    { 'nas_delay_min': whole_number(nas_delay) } as nas_delay,
    { 'security_delay_min': whole_number(security_delay) } as security_delay,
    { 'late_aircraft_delay_min': whole_number(late_aircraft_delay) } as late_aircraft_delay,
    { 'is_damaged': damaged_line is not null } as damaged_line
from distinct_values
