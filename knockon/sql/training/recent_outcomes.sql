-- A sample of each day's flights, and whether each was late, for the offsets. That is known an hour after a flight
-- was due, even if it has still not left. Waiting for it to leave would make the latest hours look punctual.
-- Reads: flights
-- Variables: span_end, span_start
with timed as (
    select
        flight_date,
        carrier,
        flight_number,
        origin,
        dest,
        flight_id(flight_date, carrier, flight_number, origin, dest) as flight_id,
        minute_of(sched_dep_utc) as sched_dep,
        minute_of(dep_utc) as dep,
        minute_of(sched_arr_utc) as sched_arr,
        if(is_diverted, null, minute_of(arr_utc)) as arr,
        is_cancelled,
        count(*) over (partition by flight_date) as flights_that_day
    from flights
    where is_in_span(flight_date)
)

select
    flight_date,
    carrier,
    flight_number,
    origin,
    dest,
    sched_dep + cancellation_lag_min() as known_at,
    coalesce(is_late(dep - sched_dep), true) as is_late,
    lost_en_route(sched_dep, sched_arr, dep, arr) as lost_min,
    dep - sched_dep as delay_min,
    greatest(arr, known_at) as arrival_known_at,
    draw(flight_id, 0, flights_that_day) < season_flights_a_day() as is_season_sample
from timed
where
    draw(flight_id, 0, flights_that_day) < offset_flights_a_day()
    and not (is_cancelled and cancellation_known_at(sched_dep, dep) <= known_at)
