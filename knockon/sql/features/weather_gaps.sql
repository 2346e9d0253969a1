-- Each missing hour within a week of a measure's last observation, what each rule would put there, and the rule for
-- a long gap. Only the columns about the gap's end, and the linear value, use a later report.
-- Reads: airports, weather, weather_hours
-- Variables: as_of, first_cutoff, span_end, span_start, weather_gaps
with gap_edges as (
    select
        this_hour.*,
        coalesce(hour_after.observed, 0) as observed_next
    from weather_hours as this_hour
    left join weather_hours as hour_before
        on this_hour.airport = hour_before.airport and this_hour.hour - 1 = hour_before.hour
    left join weather_hours as hour_after
        on this_hour.airport = hour_after.airport and this_hour.hour + 1 = hour_after.hour
    -- Keep the hours with a measure that the hour before or the hour after lacks. 63 is all six bits.
    where this_hour.observed & (63 - coalesce(hour_before.observed & hour_after.observed, 0)) > 0
),

readings as (
    select
        gap_edges.*,
        measures.measure,
        measures.flag,
        measure_of(gap_edges, measures.measure) as value
    from gap_edges
    cross join (
        values
            ('temperature_c', 1), ('humidity_pct', 2), ('wind_speed_ms', 4), ('visibility_km', 8),
            ('precipitation_mm', 16), ('cloud_oktas', 32)
    ) as measures (measure, flag)
    where gap_edges.observed & measures.flag > 0
),

gap_starts as (
    select
        airport,
        measure,
        hour as last_hour,
        value as last_value,
        is_extreme as was_extreme,
        lead(hour) over by_time as next_hour,
        lead(value) over by_time as next_value
    from readings
    window by_time as (partition by hash(airport, flag) order by hour)
    qualify observed_next & flag = 0
),

gaps as (
    select
        *,
        unnest(range(
            greatest(last_hour + 1, earliest_cutoff() // 60 - 10),  -- an earlier fill expires before any cutoff
            least(next_hour, last_hour + long_gap_days() * 24 + 1, latest_cutoff() // 60 + 1)
        ))::integer as hour
    from gap_starts
),

history as (
    select
        gaps.airport,
        gaps.measure,
        gaps.hour,
        -- Whole numbers add up to the same sum in any order, which floats do not.
        round(avg(round(measure_of(past, gaps.measure) * 1000)::bigint)) / 1000 as value
    from gaps
    cross join range(1, 8) as days (back)
    inner join weather_hours as past on gaps.airport = past.airport and gaps.hour - 24 * days.back = past.hour
    group by all
),

stations as (
    select airports.*
    from airports
    where airports.code in (select weather.airport from weather)
),

neighbours as (
    select
        here.code as airport,
        there.code as neighbour,
        great_circle_km(here.latitude, here.longitude, there.latitude, there.longitude) as distance_km
    from stations as here
    inner join stations as there on here.code != there.code
    where distance_km <= 100
),

nearby as (
    select
        gaps.airport,
        gaps.measure,
        gaps.hour,
        arg_min(measure_of(hourly, gaps.measure), (neighbours.distance_km, neighbours.neighbour)) as value,
        arg_min(hourly.is_extreme, (neighbours.distance_km, neighbours.neighbour)) as is_extreme
    from gaps
    inner join neighbours on gaps.airport = neighbours.airport
    inner join weather_hours as hourly on neighbours.neighbour = hourly.airport and gaps.hour = hourly.hour
    where measure_of(hourly, gaps.measure) is not null
    group by all
)

select
    gaps.airport,
    gaps.measure,
    gaps.hour,
    gaps.last_hour,
    gaps.last_value,
    gaps.next_hour,
    gaps.last_value
    + (gaps.next_value - gaps.last_value) * (gaps.hour - gaps.last_hour)
    / (gaps.next_hour - gaps.last_hour) as linear_value,
    history.value as history_value,
    nearby.value as neighbour_value,
    coalesce(gaps.was_extreme or nearby.is_extreme, false) as is_extreme,
    case
        -- The TFT-DCP paper's section 3.1.3 turns to a neighbour only in extreme weather.
        when has_papers_gaps() and history.value is not null and not (gaps.was_extreme or nearby.is_extreme is true)
            then 'history'
        when nearby.value is not null then 'neighbour'
        when not has_papers_gaps() and gaps.hour - gaps.last_hour <= carried_gap_hours() then 'last'
        when history.value is not null then 'history'
        else 'missing'
    end as long_fill,
    case long_fill
        when 'neighbour' then nearby.value when 'last' then gaps.last_value else history.value
    end as long_value
from gaps
left join history on gaps.airport = history.airport and gaps.measure = history.measure and gaps.hour = history.hour
left join nearby on gaps.airport = nearby.airport and gaps.measure = nearby.measure and gaps.hour = nearby.hour
