-- Each distinct date text in a BTS file, with what the file says about the order of day and month.
-- Reads: file_rows
with date_texts as (
    select
        coalesce(flight_date, year || '-' || month_number || '-' || day_of_month) as date_text,
        min(month_number) as month_number
    from file_rows
    group by date_text
)

select
    0 as file,
    day_text(date_text) as day_text,
    min(whole_number(month_number)) as month_number,
    bool_or(ends_with(date_text, ' 12:00:00 AM')) as is_month_first  -- the web form's own format
from date_texts
group by all
