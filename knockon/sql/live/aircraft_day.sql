-- The stored legs of one flight number on one date, with the other legs that their aircraft flew that day or in the
-- night before.
-- Reads: flights, propagation
-- Variables: carrier, day, number, origin
with requested as (
    select *
    from flights
    where
        flight_date = getvariable('day') and carrier = getvariable('carrier') and flight_number = getvariable('number')
        and coalesce(origin = getvariable('origin'), true)
)

select distinct
    flights.*,
    round(propagation.inherited_min)::integer as inherited,
    round(propagation.new_min)::integer as new_min,
    (flights.origin, flights.sched_dep_utc)
    in (select (leg.origin, leg.sched_dep_utc) from requested as leg) as is_requested
from flights
left join propagation using (flight_date, carrier, flight_number, origin, dest)
inner join requested
    on
        flights.carrier = requested.carrier
        and (
            flights.tail = requested.tail
            or (flights.origin, flights.flight_number) = (requested.origin, requested.flight_number)
        )
where
    flights.flight_date = requested.flight_date
    or flights.sched_dep_utc between requested.sched_dep_utc - interval 12 hour and requested.sched_dep_utc
order by flights.sched_dep_utc
