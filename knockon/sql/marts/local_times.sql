-- Each flight's times on its airports' clocks. Converting a time is slow, and clocks change only on the hour, so each
-- zone's offset is worked out once for each hour.
-- Reads: airports, flights
with zoned as not materialized (
    select
        flights.*,
        here.time_zone as origin_zone,
        there.time_zone as dest_zone
    from flights
    inner join airports as here on flights.origin = here.code
    inner join airports as there on flights.dest = there.code
),

hours as (
    select distinct
        unnest([origin_zone, dest_zone, dest_zone]) as time_zone,
        date_trunc('hour', unnest([dep_utc, sched_arr_utc, arr_utc])) as hour_utc
    from zoned
),

offsets as materialized (
    select
        *,
        utc_to_local(time_zone, hour_utc) - hour_utc as ahead
    from hours
)

select
    zoned.*,
    zoned.dep_utc + leaving.ahead as dep_local,
    zoned.sched_arr_utc + due.ahead as sched_arr_local,
    zoned.arr_utc + arriving.ahead as arr_local
from zoned
left join offsets as leaving
    on zoned.origin_zone = leaving.time_zone and date_trunc('hour', zoned.dep_utc) = leaving.hour_utc
left join offsets as due on zoned.dest_zone = due.time_zone and date_trunc('hour', zoned.sched_arr_utc) = due.hour_utc
left join offsets as arriving
    on zoned.dest_zone = arriving.time_zone and date_trunc('hour', zoned.arr_utc) = arriving.hour_utc
