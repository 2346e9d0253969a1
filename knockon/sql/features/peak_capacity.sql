-- Each airport's peak capacity, as an interval for each hour.
-- Reads: airport_status
-- Variables: first_cutoff, span_start
select
    hash(airport) as by_airport,
    { 'since': minute_of(hour_utc), 'until': minute_of(hour_utc) + 60, 'peak': peak_capacity } as one_hour
from airport_status
where minute_of(hour_utc) + 60 >= earliest_cutoff()
