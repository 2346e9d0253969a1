-- DOT's counts for each carrier, each origin and each destination. A column that a grouping leaves out is null.
-- A cancelled or diverted flight is never on time, and stays in the denominator.
-- Reads: reported_flights
with judged as (
    select
        *,
        not is_cancelled and is_diverted is not true and arr_delay_min is not null as has_arrived
    from reported_flights
),

month_has as (
    select
        bool_or(has_arrived) as has_arrivals,
        count(taxi_out_min) > 0 as has_taxi_times
    from judged
)

select
    carrier,
    origin,
    dest,
    count(*) as flights,
    if(has_arrivals, count(*) filter (has_arrived and not is_late_by_dot(arr_delay_min)), null) as on_time_arrivals,
    if(has_arrivals, count(*) filter (has_arrived and is_late_by_dot(arr_delay_min)), null) as late_arrivals,
    count(*) filter (not is_cancelled and not is_late_by_dot(dep_delay_min)) as on_time_departures,
    count(*) filter (is_cancelled) as cancellations,
    if(bool_and(is_diverted is null) filter (not is_cancelled), null, count(*) filter (is_diverted)) as diversions,
    sum(carrier_delay_min) as carrier_delay_min,
    sum(weather_delay_min) as weather_delay_min,
    sum(nas_delay_min) as nas_delay_min,
    sum(security_delay_min) as security_delay_min,
    sum(late_aircraft_delay_min) as late_aircraft_delay_min,
    -- Older files give a flight that never took off, or never landed here, a taxi time of 0.
    avg(taxi_out_min) filter (not is_cancelled) as mean_taxi_out_min,
    avg(taxi_in_min) filter (has_arrived) as mean_taxi_in_min,
    has_taxi_times
from judged
cross join month_has
group by has_arrivals, has_taxi_times, grouping sets ((carrier), (origin), (dest))
