-- The population stability index of some inputs: the month against the most similar one that its model learned from,
-- which allows for the season. The classes are the learned days' deciles, and missing values are one of their own.
-- An airport's flights on one day move together, so what chance adds to the index depends on the airport-days.
-- Reads: features
-- Variables: horizons_min, one_in, span_start, validate_until
with sample as (
    select
        if(flight_date > getvariable('validate_until'), 'new', strftime(flight_date, '%Y-%m')) as period,
        hash(origin, flight_date) as airport_day,
        columns([
            'dep_hour', 'sched_block_min', 'prev1_gap_min', 'inbound_delay_min', 'origin_mean_delay_3h_min',
            'origin_wind_speed_ms', 'origin_visibility_km'
        ])::float
    from features
    where
        horizon_min = list_min(getvariable('horizons_min'))
        and (period != 'new' or flight_date >= span_start())
        and flight_id(flight_date, carrier, flight_number, origin, dest) % getvariable('one_in') = 0
),

periods as (
    select
        period,
        count(*) as flights,
        count(distinct airport_day) as airport_days
    from sample
    group by period
),

readings as (
    select *
    from sample
    unpivot include nulls (value for input in (columns(* exclude (period, airport_day))))  -- noqa: PRS
),

deciles as (
    select
        input,
        quantile_disc(value, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as edges
    from readings
    where period != 'new'
    group by input
),

classes as (
    select
        readings.input,
        if(
            readings.value is null, -1, coalesce(len(list_filter(deciles.edges, lambda edge: edge < readings.value)), 0)
        ) as class,
        histogram(readings.period) as counts
    from readings
    inner join deciles on readings.input = deciles.input
    group by all
),

shares as (
    select
        classes.input,
        learned.period,
        coalesce(classes.counts['new'], 0) / recent.flights + 0.001 as new_share,
        coalesce(classes.counts[learned.period], 0) / learned.flights + 0.001 as old_share,
        1 / recent.airport_days + 1 / learned.airport_days as chance_per_class
    from classes
    inner join periods as recent on recent.period = 'new'
    inner join periods as learned on learned.period != 'new'
)

select
    input,
    round(sum((new_share - old_share) * ln(new_share / old_share)), 6) as stability_index,
    round((count(*) - 1) * max(chance_per_class), 6) as by_chance
from shares
group by input, period
qualify row_number() over (partition by input order by stability_index, period) = 1
order by input
