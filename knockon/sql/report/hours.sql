-- New and inherited delay by the local hour of departure.
-- Reads: flights, propagation
-- Variables: span_end, span_start
select
    hour(flights.sched_dep_local) as hour,
    count(*) as flights,
    round(avg(propagation.new_min), 2) as new_min,
    round(avg(propagation.inherited_min), 2) as inherited_min
from propagation
inner join flights using (flight_date, carrier, flight_number, origin, dest)
where is_in_span(flight_date)
group by all
order by hour
