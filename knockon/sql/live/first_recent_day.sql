-- The first of the past week's days that the file or the warehouse has flights on.
-- Reads: given_flights, known_history
-- Variables: span_start
select least(
    span_start(),
    (select min(given_flights.flight_date) from given_flights where given_flights.flight_date >= span_start() - offset_days()),
    (select min(known_history.flight_date) from known_history where known_history.flight_date >= span_start() - offset_days())
) as first_day
