-- For each hour of one airport's day, how many of its departures left late, and how many were cancelled.
-- Reads: flights
-- Variables: airport, day
select
    date_trunc('hour', sched_dep_utc) as hour_utc,
    [count(*) filter (dep_delay_min > 15 and not is_cancelled), count(*) filter (is_cancelled)] as outcomes
from flights
where origin = getvariable('airport') and flight_date = getvariable('day')
group by hour_utc
