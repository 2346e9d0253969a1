-- The live forecasts with their times on the clock, in UTC and at each end.
-- Reads: forecasts, time_zones
with timed as (
    select
        *,
        sched_dep_utc + to_minutes(coalesce(left_delay_min, delay_p50_min)::integer) as forecast_dep_utc,
        sched_arr_utc + to_minutes(arr_delay_p50_min::integer) as forecast_arr_utc,
        sched_arr_utc + to_minutes(arr_delay_p10_min::integer) as forecast_arr_p10_utc,
        sched_arr_utc + to_minutes(arr_delay_p90_min::integer) as forecast_arr_p90_utc
    from forecasts
)

select
    timed.*,
    utc_to_local(here.time_zone, timed.sched_dep_utc) as sched_dep_local,
    utc_to_local(there.time_zone, timed.sched_arr_utc) as sched_arr_local,
    utc_to_local(here.time_zone, timed.forecast_dep_utc) as forecast_dep_local,
    utc_to_local(there.time_zone, timed.forecast_arr_utc) as forecast_arr_local
from timed
inner join time_zones as here on timed.origin = here.code
inner join time_zones as there on timed.dest = there.code
