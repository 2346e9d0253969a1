-- One impossible value is a slip, and is blanked. Many at one airport mean that a column is in other units.
select
    *,
    if(
        count(impossible_values) over whole_month >= greatest(5, 0.1 * count(*) over whole_month),
        impossible_values, null
    ) as values_in_wrong_units
from keyed
window whole_month as (partition by hash(airport))
