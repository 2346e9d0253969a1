-- Stored flights in place of a file, when one of them is explained or their days are replayed.
-- Reads: known_history
-- Variables: as_of, first_given_day, span_end
select
    *,
    tail as given_tail,
    null::bigint as source_row,
    as_of() as cutoff,
    null::integer as est_dep_delay_min,
    null::integer as est_arr_delay_min,
    null::integer as inbound_est_arr_min,
    null::varchar as given_status,
    null::varchar as warning
from known_history
where flight_date >= getvariable('first_given_day') and flight_date < span_end()
