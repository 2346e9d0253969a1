-- One model's forecasts at one horizon, beside what happened and the slices that each flight is in.
-- Reads: extreme_events, outcomes, predictions, rotations
-- Variables: horizon_min, model
select
    predictions.* exclude (flight_number, dest, cutoff_utc, model, model_version, reasons),
    outcomes.delay_min,
    outcomes.is_cancelled,
    is_headline(outcomes.is_cancelled, rotations.is_swapped) and outcomes.delay_min is not null as is_headline,
    flight_date - date '1970-01-01' as day,
    aircraft_id(carrier, coalesce(outcomes.tail, flight_number::varchar)) as aircraft,
    case when rotations.is_swapped then 'swapped' when rotations.is_broken then 'broken' else 'intact' end as rotation,
    extreme_events.first_day::varchar as event
from predictions
inner join outcomes using (flight_date, carrier, flight_number, origin, dest)
left join rotations using (flight_date, carrier, flight_number, origin, dest)
left join extreme_events on flight_date between extreme_events.first_day and extreme_events.last_day
where predictions.model = getvariable('model') and predictions.horizon_min = getvariable('horizon_min')
order by flight_date, carrier, flight_number, origin, dest
