-- Each spelling of a date in an LCD file. No other column tells the order of day and month.
select distinct
    day_text(stamp) as day_text,
    null as month_number,
    false as is_month_first
from file_rows
