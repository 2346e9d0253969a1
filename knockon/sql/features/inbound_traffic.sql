-- How the flights bound for each airport were going, as spans in steps of five minutes. Flow control holds them at
-- their origins, and they bring the crews and connections.
with recent as (
    select
        *,
        next_step(dep) as left_at,
        next_step(arr) as landed_at,
        -- When it landed, was cancelled, or came to count as diverted.
        least(arr, cancelled_at, gone_at + sched_arr - sched_dep + 180) as over_at
    from follow_ons
    where greatest(arr, over_at) + 720 >= earliest_cutoff()
)

select
    hash(dest) as by_airport,
    hash(carrier, dest) as by_hub,
    {
        'since': left_at, 'until': left_at + 120, 'departed': 1,
        'mean_delay_min': capped(delay)::float, 'own_delay_min': own_delay::float
    } as departures,
    {
        'since': landed_at, 'until': landed_at + 120, 'lost_min': clamp(arr - sched_arr - delay, -40, 60)::float
    } as arrivals,
    { 'since': next_step(sched_dep + 15), 'until': next_step(gone_at), 'held': 1 } as on_the_gate,
    {
        'since': if(gone_at > sched_dep + 20, next_step(sched_dep + 20), null), 'until': next_step(over_at),
        'late_count': 1
    } as running_late,
    { 'since': next_step(sched_arr + 10), 'until': next_step(over_at), 'awaited_count': 1 } as yet_to_land
from recent
