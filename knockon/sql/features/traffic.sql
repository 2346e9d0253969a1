-- How departures were going, as spans: each struct's values count from the minute at which they became known until its
-- window has passed. Integers are summed and floats averaged. A flight is not overdue, gone or cancelled at its own
-- cutoffs, so it never counts for itself.
select
    hash(origin) as by_airport,
    hash(carrier) as by_carrier,
    hash(carrier, origin) as by_hub,
    {
        'since': dep, 'until': dep + 60,
        'departed_1h': 1, 'mean_delay_1h_min': capped(delay)::float, 'delay_past_hour_min': greatest(delay, 0)
    } as past_hour,
    {
        'since': dep, 'until': dep + 180,
        'mean_delay_3h_min': capped(delay)::float, 'own_delay_3h_min': own_delay::float
    } as past_3_hours,
    {
        'since': dep, 'until': dep + 1440,
        'own_delay_24h_min': own_delay::float, 'late_share_24h': is_late(delay)::float
    } as past_day,
    { 'since': sched_dep, 'until': gone_at, 'overdue': 1 } as on_the_gate,
    { 'since': cancelled_at, 'until': cancelled_at + 180, 'cancelled_3h_count': 1 } as cancelled
from follow_ons
where greatest(gone_at, cancelled_at) + 1440 >= earliest_cutoff()
