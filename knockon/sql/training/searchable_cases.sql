-- The cases that a search of TFT-DCP's retrieval database reads: every extreme one, and the recent ordinary ones.
-- Reads: retrieval_cases
-- Variables: ordinary_since
select *
from retrieval_cases
where is_extreme_delay(dep_delay_min) or flight_date >= getvariable('ordinary_since')
