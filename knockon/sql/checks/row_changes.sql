-- How a month's new rows differ from its stored ones.
-- Reads: draft_hashes, stored_hashes
select
    count(*) filter (stored_hashes.key_hash is null) as added,
    count(*) filter (draft_hashes.row_hash != stored_hashes.row_hash) as changed,
    count(*) filter (draft_hashes.key_hash is null) as removed,
    count(stored_hashes.key_hash) as stored_rows
from draft_hashes
full join stored_hashes on draft_hashes.key_hash = stored_hashes.key_hash
