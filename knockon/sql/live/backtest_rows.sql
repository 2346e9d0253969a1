-- A backtest's forecasts beside what happened. Those whose lead times were drawn at random are measured together.
-- Reads: backtest_predictions, outcomes, rotations
select
    backtest_predictions.* exclude (flight_date, carrier, flight_number, origin, dest, cutoff_utc),
    if(
        backtest_predictions.scenario in ('any_lead', 'overdue', 'airborne'), 0, backtest_predictions.horizon_min
    ) as measured_at,
    outcomes.flight_id,
    outcomes.delay_min,
    is_headline(outcomes.is_cancelled, rotations.is_swapped) as is_headline,
    flight_date - date '1970-01-01' as day,
    aircraft_id(carrier, coalesce(outcomes.tail, flight_number::varchar)) as aircraft
from backtest_predictions
inner join outcomes using (flight_date, carrier, flight_number, origin, dest)
inner join rotations using (flight_date, carrier, flight_number, origin, dest)
where outcomes.delay_min is not null
order by outcomes.flight_id, backtest_predictions.scenario, backtest_predictions.horizon_min
