-- The flights that TFT-DCP's windows may reach, numbered for its arrays. A cancelled one has no outcome.
select
    (row_number() over (order by sched_dep_utc, flight_date, carrier, flight_number, origin, dest) - 1)::integer
        as flight_index,
    flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    tail,
    flight_date - date '1970-01-01' as day,
    minute_of(sched_dep_local) - minute_of(flight_date::timestamp) as local_minute,
    minute_of(sched_dep_utc) as sched_dep,
    if(is_cancelled, null, dep_delay_min) as dep_delay_min,
    if(is_cancelled, null, taxi_out_min) as taxi_out_min,
    aircraft_day(flight_date, carrier, tail, flight_number) as aircraft_day
from flights
where flight_date between getvariable('first_day') - 22 and getvariable('last_day')
order by flight_index
