-- Forecasts beside what happened. Rotations hold only the flights that flew.
select
    predictions.* exclude (flight_date, carrier, flight_number, origin, dest, cutoff_utc, model_version),
    flights.dep_delay_min,
    rotations.is_swapped
from predictions
inner join flights using (flight_date, carrier, flight_number, origin, dest)
inner join rotations using (flight_date, carrier, flight_number, origin, dest)
where predictions.model = getvariable('model') and predictions.horizon_min = getvariable('horizon_min')
order by predictions.flight_date, predictions.carrier, predictions.flight_number, predictions.origin, predictions.dest
