-- Forecasts beside what happened, and the slices that each flight is in. A cancelled flight has no delay.
select
    predictions.* exclude (flight_number, dest, cutoff_utc, model, model_version, reasons),
    if(flights.is_cancelled, null, flights.dep_delay_min) as dep_delay_min,
    flights.is_cancelled,
    flight_date - date '1970-01-01' as day,
    hash(carrier, coalesce(flights.tail, flight_number::varchar)) as aircraft,
    case when rotations.is_swapped then 'swapped' when rotations.is_broken then 'broken' else 'intact' end as rotation,
    extreme_events.first_day::varchar as event
from predictions
inner join flights using (flight_date, carrier, flight_number, origin, dest)
left join rotations using (flight_date, carrier, flight_number, origin, dest)
left join extreme_events on flight_date between extreme_events.first_day and extreme_events.last_day
where predictions.model = getvariable('model') and predictions.horizon_min = getvariable('horizon_min')
order by flight_date, carrier, flight_number, origin, dest
