-- What is usual for each hub, aircraft, and carrier at a time of day, as spans: means over the 14 days before each
-- operating day.
select
    hash(carrier, origin) as by_hub,
    aircraft as by_aircraft,
    hash(carrier, local_minute // 120) as by_shift,
    {
        'since': end_of_operating_day(dep), 'until': end_of_operating_day(dep) + habit_min(),
        'quick_turn_min': rushed_turn::float, 'tight_turn_delay_min': tight_delay::float,
        'own_delay_min': own_delay::float, 'stage_km': distance_km::float,
        'late_share': is_late(delay)::float, 'usual_delay_min': clamp(delay, -10, 30)::float
    } as departure
from follow_ons
where dep >= earliest_cutoff() - habit_min() - 1440
