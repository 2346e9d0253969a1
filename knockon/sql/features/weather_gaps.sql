-- Each missing hour within a week of a measure's last observation, and what each rule of the TFT-DCP paper's section
-- 3.1.3 would put there. Only the columns about the gap's end, and the linear value, use a later report.
with turning_points as (
    select
        this_hour.*,
        coalesce(hour_after.observed, 0) as observed_next
    from weather_hours as this_hour
    left join weather_hours as hour_before
        on this_hour.airport = hour_before.airport and this_hour.hour - 1 = hour_before.hour
    left join weather_hours as hour_after
        on this_hour.airport = hour_after.airport and this_hour.hour + 1 = hour_after.hour
    where this_hour.observed & (63 - coalesce(hour_before.observed & hour_after.observed, 0)) > 0
),

readings as (
    select
        turning_points.*,
        measures.measure,
        measures.flag,
        reading(turning_points, measures.measure) as value
    from turning_points
    cross join (
        values ('temperature_c', 1), ('humidity_pct', 2), ('wind_speed_ms', 4), ('visibility_km', 8),
        ('precipitation_mm', 16), ('cloud_oktas', 32)
    ) as measures (measure, flag)
    where turning_points.observed & measures.flag > 0
),

edges as (
    select
        airport,
        measure,
        hour as last_hour,
        value as last_value,
        is_extreme as was_extreme,
        lead(hour) over in_time as next_hour,
        lead(value) over in_time as next_value
    from readings
    window in_time as (partition by hash(airport, flag) order by hour)
    qualify observed_next & flag = 0
),

gaps as (
    select
        *,
        unnest(range(
            greatest(last_hour + 1, earliest_cutoff() // 60 - 10),  -- no earlier fill lives to see a cutoff
            least(next_hour, last_hour + 7 * 24 + 1, latest_cutoff() // 60 + 1)
        ))::integer as hour
    from edges
),

history as (
    select
        gaps.airport,
        gaps.measure,
        gaps.hour,
        -- Whole numbers add up alike in any order.
        round(avg(round(reading(past, gaps.measure) * 1000)::bigint)) / 1000 as value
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
        arg_min(reading(seen, gaps.measure), (neighbours.distance_km, neighbours.neighbour)) as value,
        arg_min(seen.is_extreme, (neighbours.distance_km, neighbours.neighbour)) as is_extreme
    from gaps
    inner join neighbours on gaps.airport = neighbours.airport
    inner join weather_hours as seen on neighbours.neighbour = seen.airport and gaps.hour = seen.hour
    where reading(seen, gaps.measure) is not null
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
    case
        when nearby.value is not null and (gaps.was_extreme or nearby.is_extreme or history.value is null)
            then 'neighbour'
        when history.value is not null then 'history'
        else 'missing'
    end as long_fill,
    if(long_fill = 'neighbour', nearby.value, history.value) as long_value
from gaps
left join history on gaps.airport = history.airport and gaps.measure = history.measure and gaps.hour = history.hour
left join nearby on gaps.airport = nearby.airport and gaps.measure = nearby.measure and gaps.hour = nearby.hour
