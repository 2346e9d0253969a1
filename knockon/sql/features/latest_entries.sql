-- The one place where cutoffs meet time. Each timeline's rows are stamped with the minute at which they became known,
-- and a cutoff gets the last row at or before it. Only row numbers are carried, since each join sorts its rows.
with asked as (
    select
        rowid::integer as cutoff_id,
        cutoff,
        service,
        hash(origin) as origin,
        hash(dest) as dest,
        hash(carrier) as carrier,
        inbound_origin
    from cutoffs
),

flow as not materialized (
    select
        rowid::integer as entry,
        scope,
        kind,
        known_at
    from traffic
),

inflow as not materialized (
    select
        rowid::integer as entry,
        scope,
        is_hub,
        known_at
    from inbound_traffic
),

sky as not materialized (
    select
        rowid::integer as entry,
        hash(airport) as scope,
        known_at
    from known_weather
),

hubs as not materialized (
    select * from flow
    where kind = 0
),

airports as not materialized (
    select * from flow
    where kind = 1
),

carriers as not materialized (
    select * from flow
    where kind = 2
),

to_hubs as not materialized (
    select * from inflow
    where is_hub
),

to_airports as not materialized (
    select * from inflow
    where not is_hub
)

select
    asked.cutoff_id,
    origin_flow.entry as origin_traffic,
    dest_flow.entry as dest_traffic,
    carriers.entry as carrier_traffic,
    hubs.entry as hub_traffic,
    upline.entry as upline_traffic,
    to_origin.entry as to_origin,
    to_dest.entry as to_dest,
    to_hubs.entry as to_hub,
    records.rowid::integer as record,
    origin_sky.entry as origin_sky,
    dest_sky.entry as dest_sky
from asked
asof left join records on asked.service = records.service and asked.cutoff >= records.known_at
asof left join airports as upline on asked.inbound_origin = upline.scope and asked.cutoff >= upline.known_at
asof left join hubs on xor(asked.origin, asked.carrier) = hubs.scope and asked.cutoff >= hubs.known_at
asof left join to_hubs on xor(asked.origin, asked.carrier) = to_hubs.scope and asked.cutoff >= to_hubs.known_at
asof left join carriers on asked.carrier = carriers.scope and asked.cutoff >= carriers.known_at
asof left join airports as origin_flow on asked.origin = origin_flow.scope and asked.cutoff >= origin_flow.known_at
asof left join to_airports as to_origin on asked.origin = to_origin.scope and asked.cutoff >= to_origin.known_at
asof left join sky as origin_sky on asked.origin = origin_sky.scope and asked.cutoff >= origin_sky.known_at
asof left join airports as dest_flow on asked.dest = dest_flow.scope and asked.cutoff >= dest_flow.known_at
asof left join to_airports as to_dest on asked.dest = to_dest.scope and asked.cutoff >= to_dest.known_at
asof left join sky as dest_sky on asked.dest = dest_sky.scope and asked.cutoff >= dest_sky.known_at
