-- One edition of each TAF, with each group's end, and with what a becoming group keeps from the group before it.
-- Reads: taf_groups
-- Variables: span_end, span_start
with one_edition as (
    select distinct * exclude (file_rank, product)
    from taf_groups
    qualify rank() over (partition by airport, issued_utc order by file_rank asc, product desc) = 1
),

numbered as (
    select
        *,
        kind in ('temporary', 'probable') as is_passing,
        row_number() over in_order as group_number,
        count(*) filter (kind in ('opening', 'from')) over in_order as spell
    from one_edition
    window in_order as (
        partition by airport, issued_utc
        order by kind != 'opening', valid_from_utc, kind != 'from', kind, one_edition
    )
),

completed as (
    select
        * replace (
            last_value(wind_speed_ms ignore nulls) over spell_so_far as wind_speed_ms,
            last_value(wind_gust_ms ignore nulls) over spell_so_far as wind_gust_ms,
            last_value(wind_direction_deg ignore nulls) over spell_so_far as wind_direction_deg,
            last_value(visibility_km ignore nulls) over spell_so_far as visibility_km,
            last_value(ceiling_m ignore nulls) over spell_so_far as ceiling_m
        ),
        last_value(if(present_weather is null, null, numbered) ignore nulls) over spell_so_far as named,
        lead(valid_from_utc) over (partition by airport, issued_utc, is_passing order by group_number) as next_from_utc,
        -- IEM drops a TAF's own end. The longest run to 30 hours after the start of their six-hour cycle.
        coalesce(
            expires_utc, time_bucket(interval 6 hour, issued_utc + interval 1 hour) + interval 30 hour
        ) as taf_end_utc
    from numbered
    window spell_so_far as (
        partition by airport, issued_utc, spell, if(is_passing, group_number, 0) order by group_number
    )
)

select
    airport,
    issued_utc,
    group_number,
    valid_from_utc,
    greatest(
        valid_from_utc,
        if(is_passing, coalesce(valid_to_utc, valid_from_utc + interval 1 hour), coalesce(next_from_utc, taf_end_utc))
    ) as valid_to_utc,
    if(kind in ('opening', 'from'), 'prevailing', kind) as kind,
    if(kind = 'probable', coalesce(probability_pct, 30), null) as probability_pct,
    is_amendment,
    wind_speed_ms,
    nullif(wind_gust_ms, 0) as wind_gust_ms,
    nullif(wind_direction_deg, 0) as wind_direction_deg,
    visibility_km,
    if(isinf(ceiling_m), null, ceiling_m) as ceiling_m,
    coalesce(named.is_thunder, false) as is_thunder,
    coalesce(named.is_rain, false) as is_rain,
    coalesce(named.is_snow, false) as is_snow,
    coalesce(named.is_freezing, false) as is_freezing,
    coalesce(named.is_fog, false) as is_fog,
    nullif(named.present_weather, 'NSW') as present_weather,
    not is_in_span(issued_utc) as is_margin
from completed
order by airport, issued_utc, group_number
