-- Counts and minutes, which add up over any days. A column that a grouping leaves out is null.
-- Reads: flights
select
    flight_date,
    carrier,
    origin,
    dest,
    count(*) as flights,
    count(*) filter (is_cancelled) as cancellations,
    if(bool_and(is_diverted is null) filter (not is_cancelled), null, count(*) filter (is_diverted)) as diversions,
    count(*) filter (not is_cancelled and is_late(dep_delay_min)) as late_departures,
    count(*) filter (is_late_by_dot(arr_delay_min)) as late_arrivals,
    count(*) filter (is_extreme) as extreme_delays,
    sum(if(is_cancelled, 0, greatest(dep_delay_min, 0))) as dep_late_min,
    sum(greatest(arr_delay_min, 0)) as arr_late_min,
    avg(if(is_cancelled, null, dep_delay_min)) as mean_dep_delay_min,
    late_departures / nullif(count(*) - cancellations, 0) as late_share
from flights
group by grouping sets ((flight_date, origin), (flight_date, carrier), (flight_date, origin, dest))
