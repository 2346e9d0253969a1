-- The rows that give way to another with the same key. Duplicate = Y marks a code-share swap, and such a row is a
-- flight like any other unless its key repeats.
-- Reads: rows_sharing_keys
with hashed as (
    select
        *,
        hash(
            minute_of(sched_dep_utc), sched_block_min, tail, dep_delay_min, arr_delay_min, is_cancelled,
            coalesce(is_diverted, false)
        ) as content
    from rows_sharing_keys
    where row_error is null
)

select
    position,
    if(content = first(content) over same_key, 'duplicate of another row', 'repeated flight key') as reason
from hashed
window
    same_key as (
        partition by flight_date, carrier, flight_number, origin, dest
        order by
            is_codeshare_swap, sched_dep_utc, tail is null, arr_delay_min is null, taxi_out_min is null,
            carrier_delay_min is null, content, source_row
    )
qualify row_number() over same_key > 1
