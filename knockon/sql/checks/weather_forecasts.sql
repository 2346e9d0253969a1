-- The rows of weather_forecasts, each with how long after its issue it starts.
-- Reads: key_counts
select
    *,
    date_diff('hour', issued_utc, valid_from_utc) as start_after_issue_hours
from key_counts
