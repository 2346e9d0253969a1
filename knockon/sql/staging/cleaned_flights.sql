-- The rows that passed validation, with their times in UTC.
-- Reads: validated_flights
select
    *,
    timestamp_of(sched_dep) as sched_dep_utc,
    timestamp_of(sched_dep + sched_block_min) as sched_arr_utc,
    timestamp_of(local_dep) as sched_dep_local,
    timestamp_of(sched_dep + dep_delay_min) as dep_utc,
    timestamp_of(sched_dep + sched_block_min + arr_delay_min) as arr_utc,
    not is_cancelled and is_extreme_delay(dep_delay_min) as is_extreme
from validated_flights
where reason is null
