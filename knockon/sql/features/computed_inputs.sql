-- The inputs that are computed from other columns. The rest of features comes straight from the schedule in
-- flight_cutoffs.sql, or from a look-up.
-- Reads: rotation_inputs
select
    *,
    -- In a live forecast a flight can be overdue at its own cutoff, and must not count for itself.
    (horizon_min <= 0)::integer as self_count,
    timestamp_of(cutoff) as cutoff_utc,
    nullif(origin_peak, 0) as origin_peak_capacity,
    origin_density / origin_peak_capacity as origin_utilisation,
    origin_overdue - self_count as origin_overdue_count,
    dest_overdue as dest_overdue_count,
    carrier_overdue - self_count as carrier_overdue_count,
    hub_overdue - self_count as hub_overdue_count,
    damped_share(origin_overdue, origin_departed_1h + origin_overdue) as origin_overdue_share,
    damped_share(carrier_overdue, carrier_departed_1h + carrier_overdue) as carrier_overdue_share,
    damped_share(hub_overdue, hub_departed_1h + hub_overdue) as hub_overdue_share,
    if(
        prev1_gap_min is null, null, damped_share(upline_overdue, upline_departed_1h + upline_overdue)
    ) as upline_overdue_share,
    damped_share(to_origin_held, to_origin_departed + to_origin_held) as to_origin_held_share,
    damped_share(to_origin_late_count, to_origin_departed + to_origin_held) as to_origin_late_ratio,
    damped_share(to_dest_held, to_dest_departed + to_dest_held) as to_dest_held_share,
    damped_share(to_dest_late_count, to_dest_departed + to_dest_held) as to_dest_late_ratio,
    damped_share(to_hub_held, to_hub_departed + to_hub_held) as to_hub_held_share,
    damped_share(to_hub_late_count, to_hub_departed + to_hub_held) as to_hub_late_ratio,
    cutoff - origin_reported_at as origin_weather_age_min,
    cutoff - dest_reported_at as dest_weather_age_min,
    hour_by_visibility(dep_hour, origin_visibility_km) as hour_x_low_visibility,
    turn_by_severity(prev1_gap_min, origin_weather_severity) as turn_x_severity
from rotation_inputs
