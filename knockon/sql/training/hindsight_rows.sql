-- The AbsorbScore paper's own rows, under the names of features. THESE USE HINDSIGHT, and serve only `replication`:
-- the inbound's actual delay, the weather of the departure hour, and only the legs whose inbound came in before they
-- were due.
-- Reads: flights, rotations, weather_hourly
-- Variables: row_limit
with legs as (
    select
        flights.*,
        rotations.* exclude (flight_date, carrier, flight_number, origin, dest, tail),
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id
    from flights
    inner join rotations using (flight_date, carrier, flight_number, origin, dest)
    where not rotations.is_broken and rotations.prev_arr_delay_min < rotations.sched_turn_min
)

select
    legs.flight_id,
    legs.flight_id as aircraft_day,  -- the paper's folds are random
    legs.carrier,
    legs.origin,
    legs.dest,
    legs.distance_km,
    legs.dep_delay_min,
    legs.dep_delay_min as delay_min,
    legs.prev_arr_delay_min,
    legs.sched_turn_min,
    legs.actual_turn_min,
    legs.prev_arr_delay_min as inbound_delay_min,
    legs.sched_turn_min as prev1_gap_min,
    0 as horizon_min,
    month(legs.flight_date) as month_of_year,
    isodow(legs.flight_date) as day_of_week,
    hour(legs.sched_dep_local) + minute(legs.sched_dep_local) / 60 as dep_hour,
    dep_hour + legs.sched_block_min / 60 as arr_hour,
    hourly.wind_speed_ms as origin_wind_speed_ms,
    hourly.precipitation_mm as origin_precipitation_mm,
    hourly.visibility_km as origin_visibility_km,
    hourly.humidity_pct as origin_humidity_pct,
    severity(
        hourly.wind_speed_ms, hourly.precipitation_mm, hourly.visibility_km, hourly.humidity_pct
    ) as origin_weather_severity,
    hour_by_visibility(dep_hour, hourly.visibility_km) as hour_x_low_visibility,
    turn_by_severity(legs.sched_turn_min, origin_weather_severity) as turn_x_severity
from legs
left join weather_hourly as hourly
    on legs.origin = hourly.airport and date_trunc('hour', legs.sched_dep_utc) + interval 1 hour = hourly.hour_utc
order by legs.flight_id
limit getvariable('row_limit')
