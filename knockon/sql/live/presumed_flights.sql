-- The file's flights, with times presumed where the feed is silent, so that its silence is not taken for delay. The
-- cutoff is the last minute for which the feed can be believed about a flight.
-- Reads: feed_flights, known_history, silences
-- Variables: as_of, has_silences
with usual_times as (
    select
        carrier,
        origin,
        dest,
        avg(lost_en_route(
            minute_of(sched_dep_utc), minute_of(sched_arr_utc), minute_of(dep_utc), minute_of(arr_utc)
        ))::integer as lost_min
    from known_history
    where getvariable('has_silences') and is_diverted is not true
    group by all
),

heard as (
    select
        flights.*,
        coalesce(whole_file.last_news is null and whole_file.part = 'file', false) as is_bare_schedule,
        least(whole_file.heard_at, carriers.heard_at) as feed_heard_at,
        least(feed_heard_at, origins.heard_at) as dep_heard_at,
        least(dep_heard_at, dests.heard_at, arrivals.heard_at) as arr_heard_at,
        coalesce(
            flights.est_arr_delay_min - (flights.dep - flights.sched_dep), usual_times.lost_min, -5
        ) as lost_min
    from feed_flights as flights
    left join silences as whole_file on whole_file.part = 'file'
    left join silences as carriers on carriers.part = 'carrier' and flights.carrier = carriers.name
    left join silences as origins on origins.part = 'airport' and flights.origin = origins.name
    left join silences as dests on dests.part = 'airport' and flights.dest = dests.name
    left join silences as arrivals on arrivals.part = 'arrivals' and flights.carrier = arrivals.name
    left join usual_times
        on
            flights.carrier = usual_times.carrier and flights.origin = usual_times.origin
            and flights.dest = usual_times.dest
    where not flights.is_lost
),

departed as (
    select
        *,
        if(
            dep is null and dep_heard_at is not null and not is_cancelled,
            within(greatest(sched_dep, sched_dep + est_dep_delay_min, dep_heard_at + 1), 0, as_of()), null
        ) as presumed_dep,
        if(tail is null, null, lead(dep) over (partition by carrier, tail order by sched_dep, source_row)) as next_dep
    from heard
)

select
    *,
    coalesce(if(dep is null, dep_heard_at, feed_heard_at), as_of()) as cutoff,
    if(
        arr is null and arr_heard_at is not null and not is_cancelled and coalesce(dep, presumed_dep) is not null,
        within(greatest(
            least(coalesce(dep, presumed_dep) + sched_arr - sched_dep + lost_min, next_dep - swapped_turn_min()),
            coalesce(dep, presumed_dep) + 1, arr_heard_at + 1
        ), 0, as_of()), null
    ) as presumed_arr
from departed
