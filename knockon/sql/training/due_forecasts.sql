-- Every flight that one model should have forecast at one horizon, with its forecast if it made one. Those are the
-- flights that were still on the gate at the cutoff, or only the ones among them that the user's file lists.
-- Reads: flights, forecasts, given_forecasts
-- Variables: horizon_min, is_listed_only, model, span_end, span_start
with due as (
    select
        flight_date,
        carrier,
        flight_number,
        origin,
        dest,
        getvariable('model') as model,
        getvariable('horizon_min') as horizon_min
    from flights
    where
        is_in_span(flight_date)
        and is_on_gate(minute_of(dep_utc), null, minute_of(sched_dep_utc) - getvariable('horizon_min'))
),

chosen as (
    select * from due
    where not getvariable('is_listed_only')
    union all
    select * from due
    semi join given_forecasts using (flight_date, carrier, flight_number, origin, dest, horizon_min)
    where getvariable('is_listed_only')
)

select *
from chosen
left join forecasts using (flight_date, carrier, flight_number, origin, dest, horizon_min, model)
