-- The flights as DOT counts them. That includes the real flights that were rejected for a fault in their times, most
-- of which were cancelled: without them, every on-time rate would be too high.
-- Reads: flights, rejected_flights
with repeats as (
    -- BTS's files repeat a few rows, and its figures count them. Many repeats mean that the same file was given twice.
    select count(*) <= (select count(*) from flights) / 1000 as are_few
    from rejected_flights
    where reason = 'duplicate of another row'
),

rejected as (
    select
        left(upper(trim(carrier)), 2) as carrier,
        try_cast(flight_number as integer) as flight_number,
        upper(trim(origin)) as origin,
        upper(trim(dest)) as dest,
        is_true_text(cancelled) as is_cancelled,
        if(diverted is null, null, is_true_text(diverted)) as is_diverted,
        try_cast(dep_delay as integer) as dep_delay_min,
        try_cast(arr_delay as integer) as arr_delay_min,
        try_cast(taxi_out as integer) as taxi_out_min,
        try_cast(taxi_in as integer) as taxi_in_min,
        try_cast(carrier_delay as integer) as carrier_delay_min,
        try_cast(weather_delay as integer) as weather_delay_min,
        try_cast(nas_delay as integer) as nas_delay_min,
        try_cast(security_delay as integer) as security_delay_min,
        try_cast(late_aircraft_delay as integer) as late_aircraft_delay_min
    from rejected_flights
    where
        damaged_line is null and reason != 'no outcome yet'
        and (reason != 'duplicate of another row' or (select repeats.are_few from repeats))
        and not (reason in ('repeated flight key', 'duplicate of another row') and is_true_text(codeshare_swap))
)

select * from flights
union all by name
select *
from rejected
where
    rejected.carrier in (select flights.carrier from flights)
    and length(rejected.origin) = 3 and length(rejected.dest) = 3
