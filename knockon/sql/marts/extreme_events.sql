-- A day is disrupted when its share of extreme delays, or of those and cancellations together, is far above the
-- median of the weeks on either side. With one flight in ten affected, it is disrupted whatever those were like.
-- Reads: flights, weather
with disrupted as (
    select
        flight_date,
        origin,
        is_extreme,
        is_cancelled,
        coalesce(cancellation_cause, case nullif(greatest(
            carrier_delay_min, weather_delay_min, nas_delay_min, security_delay_min, late_aircraft_delay_min
        ), 0)
            when weather_delay_min then 'weather'
            when nas_delay_min then 'nas'
            when carrier_delay_min then 'carrier'
            when late_aircraft_delay_min then 'late_aircraft'
            when security_delay_min then 'security'
        end) as cause
    from flights
    where is_extreme or is_cancelled
),

days as (
    select
        flight_date,
        count(*) as flights,
        count(*) filter (is_extreme) as extreme_delays,
        count(*) filter (is_cancelled) as cancellations,
        extreme_delays / count(*) as extreme_share,
        (extreme_delays + cancellations) / count(*) as disrupted_share
    from flights
    group by flight_date
),

event_days as (
    select *
    from days
    window
        nearby as (
            order by flight_date - date '1970-01-01'
            range between event_baseline_days() preceding and event_baseline_days() following  -- noqa: PRS
        )
    qualify
        extreme_delays + cancellations >= 10
        and (
            disrupted_share >= least(0.10, greatest(0.04, 2.5 * median(disrupted_share) over nearby))
            or extreme_share >= greatest(0.015, 3 * median(extreme_share) over nearby)
        )
),

runs as (
    select
        *,
        flight_date - (row_number() over (order by flight_date))::integer as event
    from event_days
),

events as (
    select
        event,
        min(flight_date) as first_day,
        max(flight_date) as last_day,
        arg_max(flight_date, (extreme_delays + cancellations, flight_date)) as peak_day,
        sum(flights) as flights,
        sum(extreme_delays) as extreme_delays,
        sum(cancellations) as cancellations
    from runs
    group by event
),

worst_airports as (
    select
        runs.event,
        disrupted.origin as airport,
        row_number() over (partition by runs.event order by count(*) desc, disrupted.origin asc) as position
    from disrupted
    inner join runs on disrupted.flight_date = runs.flight_date
    group by runs.event, disrupted.origin
    qualify position <= 10
),

airport_lists as (
    select
        event,
        list(airport order by position) as airports
    from worst_airports
    group by event
),

causes as (
    select
        runs.event,
        disrupted.cause,
        count(*) as flights
    from disrupted
    inner join runs on disrupted.flight_date = runs.flight_date
    where disrupted.cause is not null
    group by all
),

cause_lists as (
    select
        event,
        arg_max(cause, (flights, cause)) as main_cause,
        map(list(cause order by cause), list(flights order by cause)) as cause_counts
    from causes
    group by event
),

reports as (
    select
        runs.event,
        weather.*,
        sum(as_decimal(weather.precipitation_mm)) over (
            partition by runs.event, weather.airport, (minute_of(weather.observed_utc) + 59) // 60
        ) as hour_precipitation_mm
    from runs
    inner join worst_airports on runs.event = worst_airports.event
    inner join weather
        on
            worst_airports.airport = weather.airport
            and runs.flight_date = (weather.observed_utc + to_minutes(weather.utc_offset))::date
    where not weather.is_margin
),

conditions as (
    select
        event,
        max(greatest(wind_speed_ms, wind_gust_ms)) as max_wind_ms,
        min(visibility_km) as min_visibility_km,
        max(hour_precipitation_mm) as max_precipitation_mm,
        concat_ws(
            ', ',
            if(bool_or(is_thunder), 'thunder', null), if(bool_or(is_snow), 'snow', null),
            if(bool_or(is_freezing), 'freezing', null), if(bool_or(is_fog), 'fog', null)
        ) as weather_seen
    from reports
    group by event
)

select
    events.*,
    airport_lists.airports,
    cause_lists.* exclude (event),
    conditions.* exclude (event)
from events
inner join airport_lists on events.event = airport_lists.event
left join cause_lists on events.event = cause_lists.event
left join conditions on events.event = conditions.event
