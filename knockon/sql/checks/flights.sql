-- The rows of flights, with the differences between their times that must be possible.
-- Reads: key_counts
select
    *,
    date_diff('minute', dep_utc, arr_utc) as actual_block_min,
    if(is_diverted, null, arr_delay_min - dep_delay_min) as en_route_delay_min
from key_counts
