-- Each distinct date text in each LCD file. No other column tells the order of day and month.
-- Reads: file_rows
select distinct
    file,
    timestamp_day(stamp) as day_text,
    null as month_number,
    false as is_month_first
from file_rows
