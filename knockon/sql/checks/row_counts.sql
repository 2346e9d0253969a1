-- How many rows a month is about to have, and how many it has now.
-- Reads: draft, stored_month
select
    (select count(*) from draft) as new_rows,
    (select count(*) from stored_month) as stored_rows
