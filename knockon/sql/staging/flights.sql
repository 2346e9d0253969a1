select
    judged.*,
    moment_of(judged.sched_dep) as sched_dep_utc,
    moment_of(judged.sched_dep + judged.sched_block_min) as sched_arr_utc,
    moment_of(judged.local_dep) as sched_dep_local,
    moment_of(judged.sched_dep + judged.dep_delay_min) as dep_utc,
    moment_of(judged.sched_dep + judged.sched_block_min + judged.arr_delay_min) as arr_utc,
    not judged.is_cancelled and judged.dep_delay_min > 180 as is_extreme,
    not judged.is_cancelled and lonely_cells.delay_cell is not null as is_anomaly
from judged_flights as judged
left join lonely_cells
    on
        judged.delay_cell = lonely_cells.delay_cell
        and judged.en_route_cell = lonely_cells.en_route_cell
        and judged.schedule_cell = lonely_cells.schedule_cell
where judged.reason is null
