-- Each time zone's offset for every local hour around the month. The hour that autumn repeats has two.
-- Reads: airports
-- Variables: span_end, span_start
with hours as (
    select
        zones.time_zone,
        grid.local_hour,
        minute_of(grid.local_hour) - minute_of(local_to_utc(zones.time_zone, grid.local_hour)) as utc_offset
    from (select distinct airports.time_zone from airports) as zones
    cross join range(span_start() - interval 2 day, span_end() + interval 3 day, interval 1 hour) as grid (local_hour)
)

select
    time_zone,
    minute_of(local_hour) // 60 as local_hour,
    utc_offset,
    greatest(lag(utc_offset) over (partition by time_zone order by hours.local_hour), utc_offset) as first_offset
from hours
