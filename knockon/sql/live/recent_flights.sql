-- The flights to forecast, and the stored flights around them. Where both have a flight, the user's row is kept.
-- Reads: given_flights, known_history
select
    * exclude (
        given_tail, source_row, cutoff, est_dep_delay_min, est_arr_delay_min, inbound_est_arr_min, given_status, warning
    )
from given_flights
union all by name
select * from known_history
anti join given_flights using (flight_date, carrier, flight_number, origin, dest)
