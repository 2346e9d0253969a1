-- The earliest cutoff at which a live forecast needs features.
-- Reads: offset_cutoffs, wanted_cutoffs
-- Variables: as_of
select least(as_of(), min(cutoff), (select min(offset_cutoffs.cutoff) from offset_cutoffs)) as first_cutoff
from wanted_cutoffs
