-- What each TAF says of each clock hour that it covers. That is the worst of the hour's prevailing groups, moved
-- towards a worse temporary group by half, or towards a probable one by its probability.
-- Reads: weather_forecasts
-- Variables: as_of, first_cutoff, span_end, span_start
with measured as (
    select
        hash(airport) as by_airport,
        minute_of(issued_utc) as issued,
        greatest(minute_of(valid_from_utc), issued) as since,
        least(minute_of(valid_to_utc), (issued // 60 + taf_hours()) * 60) as until,
        case kind when 'temporary' then 0.5 when 'probable' then probability_pct / 100 end as weight,
        clamp(wind_speed_ms, 0, 50) as wind_ms,
        clamp(greatest(wind_speed_ms, wind_gust_ms), 0, 50) as gust_ms,
        clamp(visibility_km, 0, 10) as visibility_km,
        clamp(coalesce(ceiling_m, 3000), 0, 3000) as ceiling_m,
        -- Weather in the vicinity counts half.
        if(regexp_matches(present_weather, 'VC\w*TS'), 0.5, is_thunder::integer) as thunder,
        is_snow::integer as snow,
        (is_freezing and is_rain)::integer as freezing_rain,
        case
            when not (is_rain or is_snow) then 0
            when contains(present_weather, '+') then 3
            when contains(present_weather, '-') then 1
            else 2
        end as precipitation
    from weather_forecasts
    where issued between earliest_cutoff() - taf_hours() * 60 and latest_cutoff()
),

by_hour as (
    select
        *,
        unnest(range(since // 60, (until - 1) // 60 + 1)) as hour
    from measured
    where since < until
),

prevailing as (
    select
        by_airport,
        issued,
        hour,
        max(columns(['wind_ms', 'gust_ms', 'thunder', 'snow', 'freezing_rain', 'precipitation'])),
        min(columns(['visibility_km', 'ceiling_m']))
    from by_hour
    where weight is null
    group by by_airport, issued, hour
),

changes as (
    select
        by_airport,
        issued,
        hour,
        max(passing.weight * (passing.wind_ms - prevailing.wind_ms)) as wind_ms,
        max(passing.weight * (passing.gust_ms - prevailing.gust_ms)) as gust_ms,
        min(passing.weight * (passing.visibility_km - prevailing.visibility_km)) as visibility_km,
        min(passing.weight * (passing.ceiling_m - prevailing.ceiling_m)) as ceiling_m,
        max(passing.weight * (passing.thunder - prevailing.thunder)) as thunder,
        max(passing.weight * (passing.snow - prevailing.snow)) as snow,
        max(passing.weight * (passing.freezing_rain - prevailing.freezing_rain)) as freezing_rain,
        max(passing.weight * (passing.precipitation - prevailing.precipitation)) as precipitation
    from by_hour as passing
    inner join prevailing using (by_airport, issued, hour)
    where passing.weight is not null
    group by by_airport, issued, hour
),

blended as (
    select
        by_airport,
        issued,
        hour,
        prevailing.wind_ms + greatest(changes.wind_ms, 0) as wind_ms,
        prevailing.gust_ms + greatest(changes.gust_ms, 0) as gust_ms,
        prevailing.visibility_km + least(changes.visibility_km, 0) as visibility_km,
        prevailing.ceiling_m + least(changes.ceiling_m, 0) as ceiling_m,
        prevailing.thunder + greatest(changes.thunder, 0) as thunder,
        prevailing.snow + greatest(changes.snow, 0) as snow,
        prevailing.freezing_rain + greatest(changes.freezing_rain, 0) as freezing_rain,
        prevailing.precipitation + greatest(changes.precipitation, 0) as precipitation
    from prevailing
    left join changes using (by_airport, issued, hour)
)

select
    *,
    -- Fixed weights, so that nothing is fitted. It is null for a cancelled TAF, which gives no wind or visibility.
    if(
        coalesce(gust_ms, visibility_km) is null,
        null,
        thunder + 0.7 * (snow + freezing_rain) + 0.15 * precipitation + 0.5 * greatest((gust_ms - 8) / 12, 0)
        + 0.3 * greatest(1 - visibility_km / 8, 0) + 0.3 * greatest(1 - ceiling_m / 900, 0)
    ) as severity
from blended
