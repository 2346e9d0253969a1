-- The flights to forecast, and the stored flights around them. Where both have a flight, the user's row is kept.
-- Reads: given_flights, known_history
select * from given_flights
union all by name
select * from known_history
anti join given_flights using (flight_date, carrier, flight_number, origin, dest)
