-- Each flight number and route's record over the trailing window, as spans.
select
    hash(carrier, flight_number, origin, dest) as by_service,
    {
        'since': greatest(dep, earliest_cutoff()), 'until': dep + history_min(), 'count': 1,
        'mean_delay_min': capped(delay)::float, 'usual_delay_min': clamp(delay, -10, 30)::float,
        'own_delay_min': own_delay::float, 'late_share': is_late(delay)::float, 'prompt_share': (delay <= 0)::float
    } as departure
from follow_ons
where dep is not null
