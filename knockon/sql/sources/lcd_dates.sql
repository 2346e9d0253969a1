-- Each spelling of a date in each LCD file. No other column tells the order of day and month.
select distinct
    file,
    stamp_day(stamp) as day_text,
    null as month_number,
    false as is_month_first
from file_rows
