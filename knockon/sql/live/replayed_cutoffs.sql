-- The cutoffs of a backtest's forecasts that fall in one operating day. Besides the horizons, some flights get a lead
-- time at random, a moment at which they are overdue, and one at which they are under way. For the outlook,
-- the flights of an hour share their cutoffs, at the horizons from an hour on before it starts.
-- Reads: legs
-- Variables: as_of, horizons_min, month
with flights as (
    select
        *,
        rowid::integer as leg_id,
        flight_id(flight_date, carrier, flight_number, origin, dest) as id
    from legs
    where flight_date between first_day_of(getvariable('month')) and last_day(first_day_of(getvariable('month')))
),

drawn as (
    select
        *,
        sched_dep - unnest(getvariable('horizons_min')) as cutoff,
        'horizon' as scenario
    from flights
    union all
    select
        *,
        sched_dep // 60 * 60 - unnest(list_filter(getvariable('horizons_min'), lambda ahead: ahead >= 60)) as cutoff,
        'outlook' as scenario
    from flights
    union all
    select
        *,
        unnest([
            sched_dep - 1 - draw(id, 1, list_max(getvariable('horizons_min'))),
            sched_dep + draw(id, 2, 120),
            dep + draw(id, 3, sched_arr - sched_dep + 60)
        ]) as cutoff,
        unnest(['any_lead', 'overdue', 'airborne']) as scenario
    from flights
)

select
    leg_id,
    cutoff,
    scenario as status
from drawn
where
    cutoff > as_of() - 1440 and cutoff <= as_of()
    and (scenario in ('horizon', 'outlook', 'overdue') or draw(id, 4, 3) = 0)
    and if(
        scenario = 'airborne',
        is_under_way(sched_dep, sched_arr, dep, arr, cancelled_at, cutoff), is_on_gate(dep, cancelled_at, cutoff)
    )
