-- Kafle and Zou's split: lateness at each departure and arrival is what was carried from the one before, plus what is
-- new.
-- Reads: turns
-- Variables: buffers_absorb
with landed as (
    select
        turns.*,
        coalesce(turns.arr_late_min, next_leg.inbound_late_min, 0) as landed_late_min
    from turns
    left join turns as next_leg on turns.leg_id + 1 = next_leg.leg_id and next_leg.follows_diversion
),

carried as (
    select
        *,
        carried_min(inbound_late_min, dep_late_min, ground_buffer_min) as inherited_min,
        carried_min(dep_late_min, landed_late_min, block_buffer_min) as kept_min
    from landed
)

select
    *,
    dep_late_min - inherited_min as new_min,
    landed_late_min - kept_min as en_route_min,
    coalesce(inherited_min / nullif(inbound_late_min, 0), 0) as turn_share,
    coalesce(kept_min / nullif(dep_late_min, 0), 0) as flight_share
from carried
