-- The rows that are about to be stored, each with the number of rows that have its key.
-- Reads: hashed_draft
with repeats as (
    select
        key_hash,
        count(*) as row_count
    from hashed_draft
    group by key_hash
    having count(*) > 1
)

select
    hashed_draft.*,
    coalesce(repeats.row_count, 1) as rows_with_key
from hashed_draft
left join repeats on hashed_draft.key_hash = repeats.key_hash
