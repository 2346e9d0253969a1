-- Follows each leg's new minutes along its aircraft's later legs. A buffer absorbs the same share of the minutes from
-- each source.
-- Reads: split_delays
with recursive inheriting_legs as (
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
    where leg_id + 1 in (select inheriting_legs.leg_id from inheriting_legs)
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
        inheriting_legs.leg_id,
        followed.landed_min * inheriting_legs.turn_share as inherited_min,
        followed.landed_min * inheriting_legs.turn_share * inheriting_legs.flight_share as landed_min
    from followed
    inner join inheriting_legs on followed.leg_id + 1 = inheriting_legs.leg_id
    where followed.landed_min > 0
)

select * exclude (landed_min)
from followed
where inherited_min > 0
