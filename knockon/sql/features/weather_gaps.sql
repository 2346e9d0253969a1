-- Each missing hour within a week of a measure's last observation, and what each rule of the TFT-DCP paper's section
-- 3.1.3 would put there. Only the columns about the gap's end, and the linear value, use a later report.
with edges as (
    select
        airport,
        measure,
        hour as last_hour,
        value as last_value,
        is_extreme as was_extreme,
        lead(hour) over in_time as next_hour,
        lead(value) over in_time as next_value
    from weather_hours
    window in_time as (partition by airport, measure order by hour)
    qualify next_hour is distinct from last_hour + 1
),

gaps as (
    select
        *,
        unnest(range(last_hour + 1, least(next_hour, last_hour + 7 * 24 + 1, as_of() // 60 + 1))) as hour
    from edges
),

history as (
    select
        gaps.airport,
        gaps.measure,
        gaps.hour,
        round(avg(round(past.value * 1000)::bigint)) / 1000 as value  -- whole numbers add up alike in any order
    from gaps
    cross join range(1, 8) as days (back)
    inner join weather_hours as past
        on gaps.airport = past.airport and gaps.measure = past.measure and gaps.hour - 24 * days.back = past.hour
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
        arg_min(seen.value, (neighbours.distance_km, neighbours.neighbour)) as value,
        arg_min(seen.is_extreme, (neighbours.distance_km, neighbours.neighbour)) as is_extreme
    from gaps
    inner join neighbours on gaps.airport = neighbours.airport
    inner join weather_hours as seen
        on neighbours.neighbour = seen.airport and gaps.measure = seen.measure and gaps.hour = seen.hour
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
