-- The stored legs of one flight number on one date, with the other legs that their aircraft flew that day or in the
-- night before.
with asked as (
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
    (flights.origin, flights.sched_dep_utc) in (select (leg.origin, leg.sched_dep_utc) from asked as leg) as is_asked
from flights
left join propagation using (flight_date, carrier, flight_number, origin, dest)
inner join asked
    on
        flights.carrier = asked.carrier
        and (flights.tail = asked.tail or (flights.origin, flights.flight_number) = (asked.origin, asked.flight_number))
where
    flights.flight_date = asked.flight_date
    or flights.sched_dep_utc between asked.sched_dep_utc - interval 12 hour and asked.sched_dep_utc
order by flights.sched_dep_utc
