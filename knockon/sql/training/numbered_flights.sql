-- The flights that TFT-DCP's windows may reach, numbered for its arrays.
-- Reads: outcomes
-- Variables: span_end, span_start
select
    (row_number() over (order by sched_dep_utc, flight_date, carrier, flight_number, origin, dest) - 1)::integer
        as flight_index,
    flight_id,
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    tail,
    flight_date - date '1970-01-01' as day,
    minute_of(sched_dep_local) - minute_of(flight_date::timestamp) as local_minute,
    minute_of(sched_dep_utc) as sched_dep,
    delay_min,
    if(is_cancelled, null, taxi_out_min) as taxi_out_min,
    -- A window shows an earlier flight's taxi-out time too, which is known only at wheels-off.
    if(known_at is null, null, greatest(known_at, minute_of(dep_utc) + outcomes.taxi_out_min)) as known_at,
    aircraft_day(flight_date, carrier, tail, flight_number) as aircraft_day
from outcomes
where flight_date >= span_start() - history_days() - 1 and flight_date < span_end()
order by flight_index
