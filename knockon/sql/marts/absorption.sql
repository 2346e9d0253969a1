-- The AbsorbScore paper's section III-C. As in the paper, a long stay on the ground does not count as a turn. Swapped
-- legs are left out too, because their scheduled turn was never planned and can be zero or less.
-- Reads: flights, rotations, weather_hourly
-- Variables: span_start
with conditions as (
    select
        airport,
        hour_utc,
        weather_kind(visibility_km, precipitation_mm, wind_speed_ms) as weather
    from weather_hourly
)

select
    span_month() as month,
    turns.origin as airport,
    turns.carrier,
    case
        when turns.prev_arr_delay_min <= 0 then 'on_time'
        when turns.prev_arr_delay_min <= 15 then '001-015'
        when turns.prev_arr_delay_min <= 30 then '016-030'
        when turns.prev_arr_delay_min <= 60 then '031-060'
        when turns.prev_arr_delay_min <= 90 then '061-090'
        when turns.prev_arr_delay_min <= 120 then '091-120'
        else '121+'
    end as inbound_band,
    coalesce(conditions.weather, 'unknown') as weather,
    count(*) as turns,
    avg(turns.prev_arr_delay_min) as mean_inbound_delay_min,
    avg(turns.prev_arr_delay_min - flights.dep_delay_min) as mean_absorbed_min,
    avg(as_decimal(turns.actual_turn_min / turns.sched_turn_min)) as turnover_index
from rotations as turns
inner join flights using (flight_date, carrier, flight_number, origin, dest)
left join conditions
    on turns.origin = conditions.airport and date_trunc('hour', flights.sched_dep_utc) = conditions.hour_utc
where
    turns.flight_date >= span_start() and not turns.is_broken and not turns.is_swapped
    and turns.sched_turn_min < longest_turn_min() and turns.actual_turn_min between 1 and longest_turn_min() - 1
group by all
