-- How departures were doing, as intervals. Each struct's values count from the minute `since`, when they became known,
-- to the minute `until`. Integers are summed and floats are averaged. Where a flight is overdue at its own cutoff,
-- computed_inputs.sql takes it out again.
-- Reads: own_delays
-- Variables: first_cutoff, span_start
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
    { 'since': wheels_off, 'until': wheels_off + 60, 'taxi_out_1h_min': least(wheels_off - dep, 90)::float } as taxi,
    { 'since': sched_dep, 'until': gone_at, 'overdue': 1 } as on_the_gate,
    { 'since': cancelled_at, 'until': cancelled_at + 180, 'cancelled_3h_count': 1 } as cancelled
from own_delays
where greatest(gone_at, cancelled_at) + 1440 >= earliest_cutoff()
