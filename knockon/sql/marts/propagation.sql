-- Each flown leg with its lateness split, and the first flight of the cascade that it belongs to.
-- Reads: delay_traces, split_delays
-- Variables: span_start
with roots as (
    select
        leg_id,
        min(source_id) as root_id
    from delay_traces
    group by leg_id
)

select
    leg.*,
    if(leg.arr_late_min is null, null, leg.inherited_min * leg.flight_share) as arr_inherited_min,
    leg.arr_late_min - arr_inherited_min as arr_new_min,
    leg.leg_id - root.leg_id as legs_from_root,
    root.flight_date as root_flight_date,
    root.flight_number as root_flight_number,
    root.origin as root_origin,
    root.dest as root_dest
from split_delays as leg
left join roots on leg.leg_id = roots.leg_id
inner join split_delays as root on coalesce(roots.root_id, leg.leg_id) = root.leg_id
where leg.flight_date >= span_start()
