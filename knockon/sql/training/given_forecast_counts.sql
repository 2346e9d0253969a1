-- For each model and horizon in the user's file, the forecasts that cannot be scored, and one that is there twice.
-- Reads: flights, given_forecasts
with by_flight as (
    select
        given.model,
        horizon_min,
        concat_ws(' ', flight_date, carrier || flight_number, origin, dest) as name,
        count(*) as forecasts,
        count(flights.sched_dep_utc) = 0 as is_unknown
    from given_forecasts as given
    left join flights using (flight_date, carrier, flight_number, origin, dest)
    group by given.model, horizon_min, flight_date, carrier, flight_number, origin, dest
)

select
    model,
    horizon_min,
    count(*) filter (is_unknown) as unknown,
    min(name) filter (is_unknown) as unknown_example,
    min(name) filter (forecasts > 1) as repeated_example
from by_flight
group by all
order by model, horizon_min
