-- A share of the days' features. A hash of the flight and the horizon picks the rows, so every run picks the same ones.
-- Reads: features
-- Variables: share, span_end, span_start
select *
from features
where
    is_in_span(flight_date)
    and draw(flight_id(flight_date, carrier, flight_number, origin, dest), horizon_min, 1000000)
    < getvariable('share') * 1000000
