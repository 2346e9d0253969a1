-- How each flight number has done on its route lately. A departure counts from off-block until it leaves the window.
-- Reads: own_delays
-- Variables: first_cutoff, span_start
select
    hash(carrier, flight_number, origin, dest) as by_flight_number,
    {
        'since': greatest(dep, earliest_cutoff()), 'until': dep + history_days() * 1440, 'count': 1,
        'mean_delay_min': capped(delay)::float, 'usual_delay_min': usual_delay(delay)::float,
        'own_delay_min': own_delay::float, 'late_share': is_late(delay)::float, 'prompt_share': (delay <= 0)::float
    } as departure,
    {
        'since': if(arr is null, null, greatest(arr, earliest_cutoff())), 'until': arr + (history_days() - 1) * 1440,
        'lost_min': lost_en_route(sched_dep, sched_arr, dep, arr)::float
    } as arrival
from own_delays
where dep is not null
