-- The one place where cutoffs meet time. Each timeline's rows are stamped with the minute at which they became known,
-- and a cutoff gets the last row at or before it. Only row numbers are carried, since each join sorts its rows.
with asked as (
    select
        rowid as cutoff_id,
        cutoff,
        service,
        hash(origin) as origin,
        hash(dest) as dest,
        hash(carrier) as carrier
    from cutoffs
),

flow as not materialized (
    select
        rowid as entry,
        scope,
        known_at
    from traffic
),

sky as not materialized (
    select
        rowid as entry,
        hash(airport) as airport,
        known_at
    from known_weather
)

select
    asked.cutoff_id,
    origin_flow.entry::integer as origin_traffic,
    dest_flow.entry::integer as dest_traffic,
    carrier_flow.entry::integer as carrier_traffic,
    hub_flow.entry::integer as hub_traffic,
    records.rowid::integer as record,
    origin_sky.entry::integer as origin_sky,
    dest_sky.entry::integer as dest_sky
from asked
asof left join records on asked.service = records.service and asked.cutoff >= records.known_at
asof left join flow as hub_flow
    on xor(asked.origin, asked.carrier) = hub_flow.scope and asked.cutoff >= hub_flow.known_at
asof left join flow as carrier_flow on asked.carrier = carrier_flow.scope and asked.cutoff >= carrier_flow.known_at
asof left join flow as origin_flow on asked.origin = origin_flow.scope and asked.cutoff >= origin_flow.known_at
asof left join sky as origin_sky on asked.origin = origin_sky.airport and asked.cutoff >= origin_sky.known_at
asof left join flow as dest_flow on asked.dest = dest_flow.scope and asked.cutoff >= dest_flow.known_at
asof left join sky as dest_sky on asked.dest = dest_sky.airport and asked.cutoff >= dest_sky.known_at
