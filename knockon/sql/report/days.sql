-- The whole network's totals for each day of the period.
-- Reads: daily_carriers
-- Variables: span_end, span_start
select
    flight_date,
    sum(flights)::integer as flights,
    sum(cancellations)::integer as cancellations,
    sum(late_departures)::integer as late_departures,
    sum(dep_late_min)::bigint as dep_late_min
from daily_carriers
where is_in_span(flight_date)
group by flight_date
order by flight_date
