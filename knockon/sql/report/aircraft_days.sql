-- The legs of the aircraft-days on which most delay was handed from leg to leg.
-- Reads: flights, propagation
-- Variables: span_end, span_start
with worst as (
    select
        flight_date,
        carrier,
        tail,
        round(sum(inherited_min)) as day_inherited_min
    from propagation
    where is_in_span(flight_date) and inherited_min > 0
    group by all
    order by day_inherited_min desc, flight_date asc, carrier asc, tail asc
    limit 4
)

select
    worst.*,
    flights.flight_number,
    flights.origin,
    flights.dest,
    flights.sched_dep_utc,
    flights.sched_arr_utc,
    flights.dep_utc,
    flights.arr_utc,
    flights.dep_delay_min
from worst
inner join flights using (flight_date, carrier, tail)
where not flights.is_cancelled
order by worst.day_inherited_min desc, flight_date asc, carrier asc, tail asc, flights.dep_utc asc
