-- Each flight number and route's record over the trailing window, at each minute when it changed.
with events as (
    select
        hash(carrier, flight_number, origin, dest) as service,
        delay,
        own_delay,
        unnest([dep, dep + history_min()]) as known_at,
        unnest([1, -1]) as step
    from follow_ons
    where dep is not null
),

changes as (
    select
        service,
        clamp(known_at, earliest_cutoff(), minute_of(span_end()::timestamp) + 1440) as minute,
        sum(step)::integer as departures,
        sum(step * capped(delay))::integer as delay,
        sum(step * clamp(delay, -10, 30))::integer as usual_delay,
        sum(step * own_delay)::integer as own_delay,
        sum(step * is_late(delay)::integer)::integer as late,
        sum(step * (delay <= 0)::integer)::integer as prompt
    from events
    group by all
    order by service, minute
),

-- As in traffic, each service sums to zero.
totals as (
    select
        service,
        minute as known_at,
        (sum(columns(* exclude (service, minute))) over so_far)::integer
    from changes
    window so_far as (rows unbounded preceding)  -- noqa: PRS
)

select
    service,
    known_at,
    departures,
    mean_of(delay, departures) as mean_delay,
    mean_of(usual_delay, departures) as usual_delay,
    mean_of(own_delay, departures) as own_delay,
    mean_of(late, departures) as late_share,
    mean_of(prompt, departures) as prompt_share
from totals
