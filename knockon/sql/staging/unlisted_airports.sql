-- Airports in a file that no list has. Each gets the clock of the airports that it is linked to, moved by the hours
-- that its flights' clocks and block times imply.
-- Reads: airports, unplaced_flights
-- Variables: as_of
with links as (
    select
        unnest([dest, origin]) as code,
        unnest([origin, dest]) as other_end,
        unnest([1, -1]) * coalesce(wrap_clock(sched_arr_clock - sched_dep_clock - sched_block, -720), 0) as ahead_min
    from unplaced_flights
),

offsets as (
    select
        links.code,
        round((
            links.ahead_min + as_of() - minute_of(local_to_utc(airports.time_zone, timestamp_of(as_of())))
        ) / 60)::integer as hours
    from links
    inner join airports on links.other_end = airports.code
    where regexp_full_match(links.code, '[A-Z0-9]{3}') and links.code not in (select known.code from airports as known)
)

select
    code,
    format('Etc/GMT{:+d}', -clamp(mode(hours order by hours), -12, 12)) as time_zone  -- these names reverse the sign
from offsets
group by code
order by code
