-- The stored flights of the forecast's own days. They take the place of a file when a stored flight is explained.
-- Reads: known_history
-- Variables: span_start
select *
from known_history
where flight_date >= span_start()
