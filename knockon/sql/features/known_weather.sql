-- The weather as it was known at each change. Across a short gap it carries the last value forward, where
-- weather_hourly interpolates. The rows are in order already, so these windows need no sort.
-- Reads: weather_changes
with flagged as (
    select
        *,
        coalesce(by_airport != lag(by_airport) over (), true) as is_new_airport
    from weather_changes
),

marked as (
    select
        *,
        -- Minutes on one scale for all the airports, on which each airport's lie far from those of the one before.
        sum(is_new_airport::integer) over so_far::bigint * 100000000 + known_at as moment
    from flagged
    window so_far as (rows unbounded preceding)  -- noqa: PRS
),

latest as (
    select
        by_airport,
        known_at,
        moment,
        lead(moment) over () as next_moment,
        last_value(conditions ignore nulls) over so_far as conditions,
        last_value(moment_of(conditions, moment) ignore nulls) over so_far as reported,
        last_value(temperature_c ignore nulls) over so_far as temperature_c,
        last_value(moment_of(temperature_c, moment) ignore nulls) over so_far as temperature_at,
        last_value(humidity_pct ignore nulls) over so_far as humidity_pct,
        last_value(moment_of(humidity_pct, moment) ignore nulls) over so_far as humidity_at,
        last_value(wind_speed_ms ignore nulls) over so_far as wind_speed_ms,
        last_value(moment_of(wind_speed_ms, moment) ignore nulls) over so_far as wind_speed_at,
        last_value(visibility_km ignore nulls) over so_far as visibility_km,
        last_value(moment_of(visibility_km, moment) ignore nulls) over so_far as visibility_at,
        last_value(precipitation_mm ignore nulls) over so_far as precipitation_mm,
        last_value(moment_of(precipitation_mm, moment) ignore nulls) over so_far as precipitation_at,
        last_value(cloud_oktas ignore nulls) over so_far as cloud_oktas,
        last_value(moment_of(cloud_oktas, moment) ignore nulls) over so_far as cloud_at
    from marked
    window so_far as (rows unbounded preceding)  -- noqa: PRS
),

carried as materialized (
    select
        by_airport,
        known_at,
        (known_at - (moment - reported))::integer as reported_at,
        next_moment - moment as until_next,
        if_recent(conditions, moment - reported) as conditions,
        if_recent(temperature_c, moment - temperature_at) as temperature_c,
        if_recent(humidity_pct, moment - humidity_at) as humidity_pct,
        if_recent(wind_speed_ms, moment - wind_speed_at) as wind_speed_ms,
        if_recent(visibility_km, moment - visibility_at) as visibility_km,
        if_recent(precipitation_mm, moment - precipitation_at) as precipitation_mm,
        if_recent(cloud_oktas, moment - cloud_at) as cloud_oktas
    from latest
)

select
    by_airport,
    struct_insert(
        conditions,
        since := known_at,
        reported_at := reported_at,
        temperature_c := temperature_c,
        humidity_pct := humidity_pct,
        wind_speed_ms := wind_speed_ms,
        visibility_km := visibility_km,
        precipitation_mm := precipitation_mm,
        cloud_oktas := cloud_oktas,
        weather_severity := severity(wind_speed_ms, precipitation_mm, visibility_km, humidity_pct)::float
    ) as state
from carried
union all by name
-- A long gap's first fill comes within five hours. If nothing has come by then, an empty row marks the weather unknown.
select
    by_airport,
    { 'since': known_at + 300 } as state
from carried
where coalesce(until_next > 300, true)
