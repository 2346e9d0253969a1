select
    *,
    date_diff('minute', cutoff_utc, sched_dep_utc) - horizon_min as cutoff_error_min,
    -- An arrival that the row knows of cannot be later than its cutoff.
    horizon_min - prev1_gap_min + prev1_arr_delay_min as inbound_seen_ahead_min
from keyed
