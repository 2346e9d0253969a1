-- For each leg of the span, in the order of legs, every cutoff at which a live forecast needs its features.
-- Reads: legs, offset_cutoffs, wanted_cutoffs
-- Variables: span_start
with cutoffs as (
    select
        leg_id,
        cutoff
    from wanted_cutoffs
    union
    select
        leg_id,
        cutoff
    from offset_cutoffs
),

lists as (
    select
        leg_id,
        list_sort(list(cutoff)) as cutoff_list
    from cutoffs
    group by leg_id
)

select coalesce(lists.cutoff_list, []) as cutoff_list
from legs
left join lists on legs.rowid = lists.leg_id
where legs.flight_date >= span_start()
order by legs.rowid
