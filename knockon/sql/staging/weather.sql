-- A month's reports in UTC, with margins on both sides so that the month's features need no other month's weather.
-- Reads: airport_stations, source_reports
-- Variables: span_end, span_start
with stamped as (
    select
        source_reports.*,
        airport_stations.airport,
        airport_stations.utc_offset,
        minute_of(source_reports.local_time) - airport_stations.utc_offset as by_stamp,
        -- Version 2 stamps some reports an hour off around clock changes. The report's own ddhhmmZ group is right.
        wrap_clock(hhmm_clock(source_reports.utc_ddhhmm % 10000), by_stamp - 720) as by_report
    from source_reports
    inner join airport_stations on source_reports.station = airport_stations.station
    where source_reports.local_time between span_start() - interval 10 day and span_end() + interval 1 day
),

timed as (
    select
        *,
        if(abs(by_report - by_stamp) = 60, by_report, by_stamp) as observed
    from stamped
),

-- A synoptic report repeats the last aviation report, and has no time group to correct it by. It is kept only where
-- there is no other kind.
without_repeats as (
    select *
    from timed
    qualify not is_synoptic or bool_and(is_synoptic) over (
        partition by hash(airport) order by by_stamp range between 90 preceding and current row
    )
),

distinct_reports as (
    select *
    from without_repeats
    qualify row_number() over (
        partition by hash(airport, observed)
        order by
            not is_routine, file_rank, temperature_c is null, precipitation_mm is null,
            hash(temperature_c, humidity_pct, wind_speed_ms, visibility_km, ceiling_m, present_weather),
            precipitation_mm
    ) = 1
)

select
    * replace (
        within_bounds(temperature_c, 'temperature_c') as temperature_c,
        within_bounds(humidity_pct, 'humidity_pct') as humidity_pct,
        within_bounds(wind_speed_ms, 'wind_speed_ms') as wind_speed_ms,
        within_bounds(wind_gust_ms, 'wind_gust_ms') as wind_gust_ms,
        within_bounds(visibility_km, 'visibility_km') as visibility_km,
        -- Special reports hold running totals, which would count the hour's rain twice.
        if(is_routine, within_bounds(precipitation_mm, 'precipitation_mm'), null) as precipitation_mm,
        is_routine and is_trace as is_trace
    ),
    timestamp_of(observed) as observed_utc,
    nullif(concat_ws(
        ' ',
        impossible_entry(temperature_c, 'temperature_c'),
        impossible_entry(humidity_pct, 'humidity_pct'),
        impossible_entry(wind_speed_ms, 'wind_speed_ms'),
        impossible_entry(visibility_km, 'visibility_km'),
        impossible_entry(precipitation_mm, 'precipitation_mm')
    ), '') as impossible_values,
    date_trunc('month', timestamp_of(observed + utc_offset)) != span_start() as is_margin
from distinct_reports
