-- The inputs that are computed from other columns. The rest of features comes straight from the schedule in
-- flight_cutoffs.sql, or from a look-up.
-- Reads: rotation_inputs
with without_itself as (
    select
        *,
        -- A flight that is overdue at its own cutoff is in the look-ups, and must not count for itself.
        (sched_dep <= cutoff and gone_at > cutoff)::integer as self_overdue,
        self_overdue * (round_up_5_min(sched_dep + late_min()) <= cutoff)::integer as self_held,
        self_overdue * (round_up_5_min(sched_dep + 20) <= cutoff)::integer as self_late,
        origin_overdue - self_overdue as origin_overdue_count,
        carrier_overdue - self_overdue as carrier_overdue_count,
        hub_overdue - self_overdue as hub_overdue_count,
        upline_overdue - if(is_upline_here, self_overdue, 0) as upline_overdue_count,
        to_dest_held - self_held as to_dest_held_count
    from rotation_inputs
)

select
    *,
    timestamp_of(cutoff) as cutoff_utc,
    nullif(origin_peak, 0) as origin_peak_capacity,
    origin_density / origin_peak_capacity as origin_utilisation,
    dest_overdue as dest_overdue_count,
    damped_share(origin_overdue_count, origin_departed_1h + origin_overdue_count) as origin_overdue_share,
    damped_share(carrier_overdue_count, carrier_departed_1h + carrier_overdue_count) as carrier_overdue_share,
    damped_share(hub_overdue_count, hub_departed_1h + hub_overdue_count) as hub_overdue_share,
    if(
        prev1_gap_min is null, null, damped_share(upline_overdue_count, upline_departed_1h + upline_overdue_count)
    ) as upline_overdue_share,
    damped_share(to_origin_held, to_origin_departed + to_origin_held) as to_origin_held_share,
    damped_share(to_origin_late_count, to_origin_departed + to_origin_held) as to_origin_late_ratio,
    damped_share(to_dest_held_count, to_dest_departed + to_dest_held_count) as to_dest_held_share,
    damped_share(to_dest_late_count - self_late, to_dest_departed + to_dest_held_count) as to_dest_late_ratio,
    damped_share(to_hub_held, to_hub_departed + to_hub_held) as to_hub_held_share,
    damped_share(to_hub_late_count, to_hub_departed + to_hub_held) as to_hub_late_ratio,
    cutoff - origin_reported_at as origin_weather_age_min,
    cutoff - dest_reported_at as dest_weather_age_min,
    hour_by_visibility(dep_hour, origin_visibility_km) as hour_x_low_visibility,
    turn_by_severity(prev1_gap_min, origin_weather_severity) as turn_x_severity,
    route_block - sched_block_min as route_lost_min,
    -- Wind costs a flight time in proportion to its length.
    corridor_excess_6h_min / corridor_usual_6h * sched_block_min as wind_excess_6h_min,
    corridor_excess_24h_min / corridor_usual_24h * sched_block_min as wind_excess_24h_min,
    if(dep <= cutoff, dep - sched_dep, null) as left_delay_min,
    if(dep <= cutoff, cutoff - dep, null) as since_off_block_min,
    if(wheels_off <= cutoff, wheels_off - dep, null) as own_taxi_out_min,
    own_taxi_out_min + route_after_takeoff - sched_block_min as takeoff_lost_min
from without_itself
