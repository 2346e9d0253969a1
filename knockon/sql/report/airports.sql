-- Over several months, an airport has the role that it had for most of its departures.
-- Reads: airport_roles, named_airports
-- Variables: span_end, span_start
with roles as (
    select
        airport,
        role,
        sum(departures) as departures,
        sum(generated_min) as generated_min,
        sum(received_min) as received_min,
        sum(absorbed_min) as absorbed_min,
        sum(knock_on_min) as knock_on_min
    from airport_roles
    where is_in_span(first_day_of(month))
    group by all
)

select
    roles.airport,
    airports.latitude,
    airports.longitude,
    arg_max(roles.role, (roles.departures, roles.role)) as role,
    sum(roles.departures)::integer as departures,
    round(sum(roles.generated_min)) as generated_min,
    round(sum(roles.knock_on_min)) as knock_on_min,
    round(sum(roles.absorbed_min) / nullif(sum(roles.received_min), 0), 3) as absorbed_share
from roles
inner join named_airports as airports on roles.airport = airports.code
group by all
order by departures desc, roles.airport asc
