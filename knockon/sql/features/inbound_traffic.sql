-- How the flights bound for each airport were going, in all and for each carrier. Flow control holds them at their
-- origins, and they bring the crews and connections. It is built as traffic is, in steps of five minutes.
with recent as (
    select
        hash(dest) as dest,
        hash(carrier) as carrier,
        sched_dep,
        sched_arr,
        dep,
        arr,
        delay,
        own_delay,
        gone_at,
        -- When it landed, was cancelled, or came to count as diverted.
        least(arr, cancelled_at, gone_at + sched_arr - sched_dep + 180) as over_at
    from follow_ons
    where greatest(arr, over_at) + 720 >= earliest_cutoff()
),

events as (
    select
        dest,
        carrier,
        unnest([dep, dep + 120]) as known_at,
        unnest([1, -1]) as departed,
        departed * capped(delay) as delay,
        departed * own_delay as own_delay
    from recent
    where dep is not null
    union all by name
    select
        dest,
        carrier,
        unnest([arr, arr + 120]) as known_at,
        unnest([1, -1]) as landed,
        landed * clamp(arr - sched_arr - delay, -40, 60) as lost
    from recent
    where arr is not null
    union all by name
    select
        dest,
        carrier,
        unnest([sched_dep + 15, gone_at]) as known_at,
        unnest([1, -1]) as held
    from recent
    where gone_at > sched_dep + 15
    union all by name
    select
        dest,
        carrier,
        unnest([sched_dep + 20, over_at]) as known_at,
        unnest([1, -1]) as late
    from recent
    where least(gone_at, over_at) > sched_dep + 20
    union all by name
    select
        dest,
        carrier,
        unnest([sched_arr + 10, over_at]) as known_at,
        unnest([1, -1]) as awaited
    from recent
    where over_at > sched_arr + 10
),

hubs as (
    select
        dest,
        carrier,
        (greatest(known_at, earliest_cutoff() - 5) + 4) // 5 * 5 as minute,
        coalesce(sum(columns(* exclude (dest, carrier, known_at))), 0)::integer
    from events
    group by all
),

changes as (
    select
        xor(dest, carrier) as scope,
        true as is_hub,
        * exclude (dest, carrier)
    from hubs
    union all
    select
        dest as scope,
        false as is_hub,
        minute,
        sum(columns(* exclude (dest, carrier, minute)))::integer
    from hubs
    group by dest, minute
    order by scope, minute
),

totals as (
    select
        scope,
        is_hub,
        minute as known_at,
        (sum(columns(* exclude (scope, is_hub, minute))) over so_far)::integer
    from changes
    window so_far as (rows unbounded preceding)  -- noqa: PRS
)

select
    scope,
    is_hub,
    known_at,
    late,
    awaited,
    mean_of(delay, departed) as mean_delay,
    mean_of(own_delay, departed) as own_delay,
    mean_of(lost, landed) as lost,
    mean_of(held, departed + held + 2) as held_share,
    mean_of(late, departed + held + 2) as late_ratio
from totals
