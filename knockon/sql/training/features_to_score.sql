-- The features of some days, in their stored order.
-- Reads: features
-- Variables: days
select *
from features
where flight_date in getvariable('days')
