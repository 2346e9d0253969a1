-- Each airport's peak capacity, as a span for each hour.
select
    hash(airport) as by_airport,
    { 'since': minute_of(hour_utc), 'until': minute_of(hour_utc) + 60, 'peak': peak_capacity } as one_hour
from airport_status
where minute_of(hour_utc) + 60 >= earliest_cutoff()
