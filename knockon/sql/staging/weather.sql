-- A month's reports in UTC, with margins on both sides so that the month's features need no other month's weather.
with stamped as (
    select
        source_reports.*,
        airport_stations.airport,
        airport_stations.utc_offset,
        minute_of(source_reports.local_time) - airport_stations.utc_offset as by_stamp,
        -- Version 2 stamps some reports an hour off around clock changes. The report's own ddhhmmZ group is right.
        same_clock(hhmm_clock(source_reports.utc_ddhhmm % 10000), by_stamp - 720) as by_report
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
-- it is all that there is.
original as (
    select *
    from timed
    qualify not is_synoptic or bool_and(is_synoptic) over (
        partition by hash(airport) order by by_stamp range between 90 preceding and current row
    )
),

distinct_reports as (
    select *
    from original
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
        within(temperature_c, -70, 58) as temperature_c,
        within(humidity_pct, 0, 100) as humidity_pct,
        within(wind_speed_ms, 0, 90) as wind_speed_ms,
        within(wind_gust_ms, 0, 120) as wind_gust_ms,
        within(visibility_km, 0, 200) as visibility_km,
        -- Special reports hold running totals, which would count the hour's rain twice.
        if(is_routine, within(precipitation_mm, 0, 310), null) as precipitation_mm,
        is_routine and is_trace as is_trace
    ),
    moment_of(observed) as observed_utc,
    nullif(concat_ws(
        ' ',
        outside('temperature_c', temperature_c, -70, 58),
        outside('humidity_pct', humidity_pct, 0, 100),
        outside('wind_speed_ms', wind_speed_ms, 0, 90),
        outside('visibility_km', visibility_km, 0, 200),
        outside('precipitation_mm', precipitation_mm, 0, 310)
    ), '') as impossible_values,
    date_trunc('month', moment_of(observed + utc_offset)) != span_start() as is_margin
from distinct_reports
