-- New minutes followed along the aircraft's legs. A buffer takes the same share of each source's minutes.
with recursive heirs as (
    select
        leg_id,
        turn_share,
        flight_share
    from split_delays
    where inherited_min > 0
),

sources as (
    select
        leg_id,
        unnest([false, true]) as is_en_route,
        unnest([new_min * flight_share, en_route_min]) as landed_min
    from split_delays
    where leg_id + 1 in (select heirs.leg_id from heirs)
),

followed (source_id, is_en_route, leg_id, inherited_min, landed_min) as (
    select
        leg_id as source_id,
        is_en_route,
        leg_id,
        0::double as inherited_min,
        landed_min
    from sources
    union all
    select
        followed.source_id,
        followed.is_en_route,
        heirs.leg_id,
        followed.landed_min * heirs.turn_share as inherited_min,
        followed.landed_min * heirs.turn_share * heirs.flight_share as landed_min
    from followed
    inner join heirs on followed.leg_id + 1 = heirs.leg_id
    where followed.landed_min > 0
)

select * exclude (landed_min)
from followed
where inherited_min > 0
