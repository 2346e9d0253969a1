-- Whether the user's file is a record, which runs past the forecast's moment, or the state at that moment. A state may
-- hold a stray few later times, such as typing errors.
-- Reads: cleaned_flights
-- Variables: as_of
select
    count(*) filter (has_later_departure or has_later_arrival) as later_times,
    later_times > greatest(
        least(3, count(dep_utc) // 4), count(*) filter (minute_of(dep_utc) > as_of() - 1440) // 500
    ) as is_record
from cleaned_flights
