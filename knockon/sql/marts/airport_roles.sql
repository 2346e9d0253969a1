-- The delay that each airport generated and passed on, compared with the whole network in the same month.
-- Reads: delay_origins, propagation
-- Variables: span_start
with ground as (
    select
        origin as airport,
        count(*) as departures,
        sum(as_decimal(new_min)) as generated_min,
        sum(inbound_late_min) as received_min,
        sum(as_decimal(inherited_min)) as passed_on_min,
        received_min - passed_on_min as absorbed_min
    from propagation
    group by origin
),

downstream as (
    select
        source_airport as airport,
        sum(as_decimal(inherited_min)) as knock_on_min
    from delay_origins
    group by source_airport
),

indexed as (
    select
        *,
        generated_min / departures
        / nullif(sum(generated_min) over () / sum(departures) over (), 0) as generation_index,
        passed_on_min / nullif(received_min, 0)
        / nullif(sum(passed_on_min) over () / nullif(sum(received_min) over (), 0), 0) as passing_index
    from ground
)

select
    span_month() as month,
    indexed.*,
    coalesce(downstream.knock_on_min, 0) as knock_on_min,
    case
        when greatest(indexed.generation_index, indexed.passing_index, 1) = 1 then 'absorbing'
        when indexed.generation_index >= coalesce(indexed.passing_index, 0) then 'generating'
        else 'passing_on'
    end as role
from indexed
left join downstream on indexed.airport = downstream.airport
