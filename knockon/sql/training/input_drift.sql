-- The population stability index of some inputs: the month against the days that its model last learned from, in
-- those days' deciles. Missing values are a class of their own. Seasonal inputs such as temperature are left out.
-- Reads: features
-- Variables: horizons_min, one_in, span_start, validate_until
with sample as (
    select
        flight_date > getvariable('validate_until') as is_new,
        columns([
            'dep_hour', 'sched_block_min', 'prev1_gap_min', 'inbound_delay_min', 'origin_mean_delay_3h_min',
            'origin_wind_speed_ms', 'origin_visibility_km'
        ])::float
    from features
    where
        horizon_min = list_min(getvariable('horizons_min'))
        and (not is_new or flight_date >= span_start())
        and flight_id(flight_date, carrier, flight_number, origin, dest) % getvariable('one_in') = 0
),

readings as (
    select *
    from sample
    unpivot include nulls (value for input in (columns(* exclude (is_new))))  -- noqa: PRS
),

deciles as (
    select
        input,
        quantile_disc(value, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as edges
    from readings
    where not is_new
    group by input
),

classes as (
    select
        readings.input,
        if(
            readings.value is null, -1, coalesce(len(list_filter(deciles.edges, lambda edge: edge < readings.value)), 0)
        ) as class,
        count(*) filter (readings.is_new) as new_count,
        count(*) filter (not readings.is_new) as old_count
    from readings
    inner join deciles on readings.input = deciles.input
    group by all
),

shares as (
    select
        input,
        new_count / sum(new_count) over whole + 0.001 as new_share,
        old_count / sum(old_count) over whole + 0.001 as old_share
    from classes
    window whole as (partition by input)
)

select
    input,
    round(sum((new_share - old_share) * ln(new_share / old_share)), 6) as stability_index
from shares
group by input
having isfinite(stability_index)
order by input
