-- How long flights were lately taking between their gates, as intervals in steps of five minutes. A flight's excess is
-- its time over what was then usual for its carrier and route, so a mean of them does not depend on the mix of routes.
-- Reads: legs
-- Variables: first_cutoff, span_start
with landed as materialized (
    select
        hash(carrier, origin, dest) as route,
        hash(origin, dest) as by_city_pair,
        hash(origin) as by_origin,
        hash(dest) as by_dest,
        corridor as by_corridor,
        arr,
        end_of_operating_day(arr) // 1440 as operating_day,
        bounded_block(sched_dep, sched_arr, dep, arr) as block
    from legs
    where arr >= earliest_cutoff() - (trailing_mean_days() + 3) * 1440 and is_diverted is not true
),

route_days as (
    select
        route,
        operating_day,
        sum(block)::integer as minutes,
        count(*)::integer as flights
    from landed
    group by route, operating_day
),

usual as (
    select
        route,
        operating_day,
        (sum(minutes) over past_weeks // sum(flights) over past_weeks)::integer as usual_block
    from route_days
    window past_weeks as (
        partition by route order by operating_day
        range between trailing_mean_days() preceding and 1 preceding  -- noqa: PRS
    )
),

recent as (
    select
        landed.*,
        usual.usual_block,
        round_up_5_min(landed.arr) as landed_at,
        landed.block - usual.usual_block as excess
    from landed
    inner join usual using (route, operating_day)
    where usual.usual_block is not null and landed.arr + 1445 >= earliest_cutoff()
)

select
    by_city_pair,
    by_origin,
    by_dest,
    by_corridor,
    { 'since': landed_at, 'until': landed_at + 120, 'excess_2h_min': excess::float } as past_2_hours,
    {
        'since': landed_at, 'until': landed_at + 360,
        'excess_6h_min': excess::float, 'usual_6h': usual_block::float
    } as past_6_hours,
    {
        'since': landed_at, 'until': landed_at + 1440,
        'excess_24h_min': excess::float, 'usual_24h': usual_block::float
    } as past_day
from recent
