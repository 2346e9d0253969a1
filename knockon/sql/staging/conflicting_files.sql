-- The pairs of files in the newest source that disagree on flights, each with an example. A value that one file lacks
-- is no disagreement. A file can repeat a key, so two files disagree only if none of their rows for it match.
-- Reads: rows_sharing_keys
with versions as (
    select
        file,
        sched_dep_utc,
        sched_block_min,
        tail,
        dep_delay_min,
        arr_delay_min,
        is_cancelled,
        is_diverted,
        concat_ws(' ', flight_date, carrier, flight_number, origin, dest) as flight,
        hash(sched_dep_utc, sched_block_min, tail, dep_delay_min, arr_delay_min, is_cancelled, is_diverted) as content
    from rows_sharing_keys
    where row_error is null and source_rank = 0 and not is_codeshare_swap
    qualify min(content) over (partition by flight) != max(content) over (partition by flight)
),

differences as (
    select
        one.file as first_file,
        other.file as second_file,
        one.flight,
        case
            when one.is_cancelled != other.is_cancelled then 'cancelled in only one'
            when one.is_diverted != other.is_diverted then 'diverted in only one'
            when one.dep_delay_min != other.dep_delay_min
                then format('departure delays of {} and {}', one.dep_delay_min, other.dep_delay_min)
            when one.arr_delay_min != other.arr_delay_min
                then format('arrival delays of {} and {}', one.arr_delay_min, other.arr_delay_min)
            when one.tail != other.tail then 'different tails'
            when one.sched_dep_utc != other.sched_dep_utc or one.sched_block_min != other.sched_block_min
                then 'different schedules'
        end as difference
    from versions as one
    inner join versions as other on one.flight = other.flight and one.file < other.file
),

conflicts as (
    select
        first_file,
        second_file,
        flight || ' (' || min(difference) || ')' as example
    from differences
    group by first_file, second_file, flight
    having count(difference) = count(*)
)

select
    first_file,
    second_file,
    count(*) as flights,
    min(example) as example
from conflicts
group by first_file, second_file
order by first_file, second_file
