-- What is usual for each hub, each aircraft, and each carrier in two hours of the day (a shift). A departure counts
-- towards these means from the end of its operating day.
-- Reads: own_delays
-- Variables: first_cutoff, span_start
select
    hash(carrier, origin) as by_hub,
    aircraft as by_aircraft,
    hash(carrier, local_minute // 120) as by_shift,
    {
        'since': end_of_operating_day(dep), 'until': end_of_operating_day(dep) + trailing_mean_days() * 1440,
        'quick_turn_min': quick_turn::float, 'tight_turn_delay_min': tight_turn_delay::float,
        'own_delay_min': own_delay::float, 'stage_km': distance_km::float,
        'late_share': is_late(delay)::float, 'usual_delay_min': usual_delay(delay)::float
    } as departure
from own_delays
where dep >= earliest_cutoff() - trailing_mean_days() * 1440 - 1440
