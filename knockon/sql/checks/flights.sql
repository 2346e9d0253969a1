select
    *,
    date_diff('minute', dep_utc, arr_utc) as actual_block_min,
    if(is_diverted, null, arr_delay_min - dep_delay_min) as en_route_delay_min
from keyed
