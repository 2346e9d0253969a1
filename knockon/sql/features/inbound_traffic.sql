-- How the flights bound for each airport were doing, as intervals in steps of five minutes. These flights matter
-- because flow control holds them at their origins, and because they bring the crews and the connecting passengers.
-- Reads: own_delays
-- Variables: first_cutoff, span_start
with recent as (
    select
        *,
        round_up_5_min(dep) as left_at,
        round_up_5_min(arr) as landed_at,
        -- When it landed, was cancelled, or came to count as diverted.
        least(arr, cancelled_at, diversion_known_at(sched_dep, sched_arr, gone_at)) as ended_at
    from own_delays
    where greatest(arr, ended_at) + 720 >= earliest_cutoff()
)

select
    hash(dest) as by_airport,
    hash(carrier, dest) as by_hub,
    {
        'since': left_at, 'until': left_at + 120, 'departed': 1,
        'mean_delay_min': capped(delay)::float, 'own_delay_min': own_delay::float
    } as departures,
    {
        'since': landed_at, 'until': landed_at + 120, 'lost_min': lost_en_route(sched_dep, sched_arr, dep, arr)::float
    } as arrivals,
    { 'since': round_up_5_min(sched_dep + late_min()), 'until': round_up_5_min(gone_at), 'held': 1 } as on_the_gate,
    {
        'since': if(gone_at > sched_dep + 20, round_up_5_min(sched_dep + 20), null), 'until': round_up_5_min(ended_at),
        'late_count': 1
    } as running_late,
    { 'since': round_up_5_min(sched_arr + 10), 'until': round_up_5_min(ended_at), 'awaited_count': 1 } as yet_to_land
from recent
