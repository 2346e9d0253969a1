-- The last scored month's forecasts in bins of one percent, from which calibration, ROC and precision-recall are drawn.
-- Reads: flights, predictions, rotations
-- Variables: scored_from
select
    predictions.model,
    predictions.horizon_min,
    least(floor(100 * predictions.p_late), 99)::integer as bin,
    count(*) as flights,
    min(flight_date) as first_day,
    max(flight_date) as last_day,
    count(*) filter (is_late(flights.dep_delay_min)) as late,
    round(sum(predictions.p_late), 3) as expected
from predictions
inner join flights using (flight_date, carrier, flight_number, origin, dest)
inner join rotations using (flight_date, carrier, flight_number, origin, dest)
where
    flight_date between getvariable('scored_from') and last_day(getvariable('scored_from'))
    and is_headline(flights.is_cancelled, rotations.is_swapped)
group by all
order by predictions.model, predictions.horizon_min, bin
