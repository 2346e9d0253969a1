-- DOT's chronically delayed flights. A flight is one number of one carrier on one route.
-- Reads: reported_flights
-- Variables: span_start
select
    span_month() as month,
    carrier,
    flight_number,
    origin,
    dest,
    count(*) as flights,
    count(*) filter (is_cancelled or arr_delay_min > chronic_late_min()) as delayed_or_cancelled,
    delayed_or_cancelled / count(*) as delayed_share,
    avg(arr_delay_min) filter (arr_delay_min > chronic_late_min()) as mean_arr_delay_min
from reported_flights
where flight_number is not null
group by carrier, flight_number, origin, dest
having count(*) >= chronic_flights() and delayed_share > 0.5
