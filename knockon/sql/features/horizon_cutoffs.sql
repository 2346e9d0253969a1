-- For each flight of the span, its cutoffs at the horizons at which it was still on the gate.
-- Reads: legs
-- Variables: horizons_min, span_start
select
    list_filter(
        list_transform(getvariable('horizons_min'), lambda ahead: sched_dep - ahead),
        lambda cutoff: is_on_gate(dep, cancelled_at, cutoff)
    ) as cutoff_list
from legs
where flight_date >= span_start()
