-- Departures by the weather as their hour began. Delay builds up over the day, and storms favour the afternoon, so
-- each is compared with the month's fair-weather departures from that airport in the same quarter of the day.
-- Reads: flights, weather, weather_hourly
-- Variables: span_start
with storms as (
    select
        airport,
        timestamp_of((minute_of(observed_utc) + 59) // 60 * 60) as hour_utc,
        case when bool_or(is_thunder) then 'thunder' when bool_or(is_snow or is_freezing) then 'snow_or_ice' end as kind
    from weather
    group by all
),

conditions as (
    select
        airport,
        hour_utc,
        coalesce(storms.kind, weather_kind(visibility_km, precipitation_mm, wind_speed_ms)) as weather
    from weather_hourly
    left join storms using (airport, hour_utc)
),

quarters as (
    select
        conditions.airport,
        conditions.weather,
        hour(flights.sched_dep_local) // 6 as quarter_of_day,
        count(*) as flights,
        count(*) filter (is_cancelled) as cancellations,
        count(*) filter (not is_cancelled and is_late(dep_delay_min)) as late_departures,
        sum(if(is_cancelled, 0, greatest(dep_delay_min, 0))) as dep_late_min
    from flights
    inner join conditions
        on flights.origin = conditions.airport and date_trunc('hour', flights.sched_dep_utc) = conditions.hour_utc
    where conditions.weather is not null
    group by all
),

fair as (
    select
        airport,
        quarter_of_day,
        dep_late_min / nullif(flights - cancellations, 0) as late_min_each,
        cancellations / flights as cancelled_share
    from quarters
    where weather = 'fair'
)

select
    span_month() as month,
    airport,
    weather,
    sum(flights) as flights,
    sum(cancellations) as cancellations,
    sum(late_departures) as late_departures,
    sum(dep_late_min) as dep_late_min,
    round(sum(as_decimal(dep_late_min - (flights - cancellations) * fair.late_min_each)), 1) as excess_late_min,
    round(sum(as_decimal(cancellations - flights * fair.cancelled_share)), 2) as excess_cancellations
from quarters
left join fair using (airport, quarter_of_day)
group by airport, weather
