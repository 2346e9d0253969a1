-- The draft's rows, each with the number of rows that have its key.
with repeats as (
    select
        key_hash,
        count(*) as row_count
    from hashed
    group by key_hash
    having count(*) > 1
)

select
    hashed.*,
    coalesce(repeats.row_count, 1) as rows_with_key
from hashed
left join repeats on hashed.key_hash = repeats.key_hash
