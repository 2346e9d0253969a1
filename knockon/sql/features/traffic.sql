-- How departures were going at each minute, for each airport, each carrier, and each carrier at each airport.
-- An event enters a window when it becomes known and leaves when the window has passed, so running sums give every
-- window at once. A flight is not overdue, gone or cancelled at its own cutoffs, so it never counts for itself.
with recent as (
    select
        hash(origin) as origin,
        hash(carrier) as carrier,
        sched_dep,
        dep,
        cancelled_at,
        gone_at,
        delay,
        own_delay
    from follow_ons
    where greatest(gone_at, cancelled_at) + 1440 >= earliest_cutoff()
),

steps (later, in_1h, in_3h, in_24h) as (
    values (0, 1, 1, 1), (60, -1, 0, 0), (180, 0, -1, 0), (1440, 0, 0, -1)
),

events as (
    select
        recent.origin,
        recent.carrier,
        recent.dep + steps.later as known_at,
        steps.in_1h as departed_1h,
        steps.in_1h * capped(recent.delay) as delay_1h,
        steps.in_1h * greatest(recent.delay, 0) as lateness_1h,
        steps.in_3h as departed_3h,
        steps.in_3h * capped(recent.delay) as delay_3h,
        steps.in_3h * recent.own_delay as own_3h,
        steps.in_24h as departed_24h,
        steps.in_24h * recent.own_delay as own_24h,
        steps.in_24h * is_late(recent.delay)::integer as late_24h
    from recent
    cross join steps
    where recent.dep is not null
    union all by name
    select
        origin,
        carrier,
        unnest([sched_dep, gone_at]) as known_at,
        unnest([1, -1]) as overdue
    from recent
    where gone_at > sched_dep
    union all by name
    select
        origin,
        carrier,
        unnest([cancelled_at, cancelled_at + 180]) as known_at,
        unnest([1, -1]) as cancelled_3h
    from recent
    where cancelled_at is not null
),

changes as (
    select
        xor(coalesce(origin, 0), coalesce(carrier, 0)) as scope,
        grouping(origin, carrier)::tinyint as kind,  -- 0 a hub, 1 an airport, 2 a carrier
        greatest(known_at, earliest_cutoff()) as minute,
        coalesce(sum(columns(* exclude (origin, carrier, known_at))), 0)::integer
    from events
    group by grouping sets ((origin, minute), (carrier, minute), (origin, carrier, minute))
    order by scope, minute
),

-- Whatever enters a window also leaves it, so each scope sums to zero and one pass in order serves them all.
totals as (
    select
        scope,
        kind,
        minute as known_at,
        (sum(columns(* exclude (scope, kind, minute))) over so_far)::integer
    from changes
    window so_far as (rows unbounded preceding)  -- noqa: PRS
)

select
    scope,
    kind,
    known_at,
    lateness_1h,
    overdue,
    cancelled_3h,
    mean_of(delay_1h, departed_1h) as mean_delay_1h,
    mean_of(delay_3h, departed_3h) as mean_delay_3h,
    mean_of(late_24h, departed_24h) as late_share_24h,
    mean_of(own_3h, departed_3h) as own_delay_3h,
    mean_of(own_24h, departed_24h) as own_delay_24h,
    mean_of(overdue, departed_1h + overdue + 2) as overdue_share
from totals
