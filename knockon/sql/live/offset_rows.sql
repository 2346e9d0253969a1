-- For each cutoff that the logit offset is worked out from, its row of features and its outcome.
-- Reads: feature_keys, offset_cutoffs
select
    feature_keys.position,
    offset_cutoffs.* exclude (leg_id, cutoff)
from offset_cutoffs
inner join feature_keys using (leg_id, cutoff)
order by feature_keys.position
