-- Each flight number and route's record over the trailing window, at each minute when it changed.
with events as (
    select
        hash(carrier, flight_number, origin, dest) as service,
        dep - sched_dep as delay,
        unnest([dep, dep + history_min()]) as known_at,
        unnest([1, -1]) as step
    from legs
    where dep is not null
),

changes as (
    select
        service,
        greatest(known_at, earliest_cutoff()) as minute,
        sum(step) as departures,
        sum(step * capped(delay)) as delay,
        sum(step * is_late(delay)::integer) as late
    from events
    where known_at < minute_of(month_end()::timestamp) + 1440
    group by all
)

select
    service,
    minute as known_at,
    (sum(changes.departures) over so_far)::integer as departures,
    (sum(delay) over so_far / nullif(sum(changes.departures) over so_far, 0))::float as mean_delay,
    (sum(late) over so_far / nullif(sum(changes.departures) over so_far, 0))::float as late_share
from changes
window so_far as (partition by service order by minute rows unbounded preceding)
