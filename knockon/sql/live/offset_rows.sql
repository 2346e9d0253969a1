-- For each cutoff that the logit offset is worked out from, its row of features and its outcome.
-- Reads: feature_keys, offset_cutoffs
select
    feature_keys.position,
    offset_cutoffs.known_at,
    offset_cutoffs.is_late,
    offset_cutoffs.is_season_sample
from offset_cutoffs
inner join feature_keys using (leg_id, cutoff)
order by feature_keys.position
