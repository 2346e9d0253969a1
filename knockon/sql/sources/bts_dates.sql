-- Each spelling of a date in a BTS file, with what the file says about the order of day and month.
with spellings as (
    select
        coalesce(flight_date, year || '-' || month_number || '-' || day_of_month) as spelling,
        min(month_number) as month_number
    from file_rows
    group by spelling
)

select
    0 as file,
    day_text(spelling) as day_text,
    min(whole_number(month_number)) as month_number,
    bool_or(ends_with(spelling, ' 12:00:00 AM')) as is_month_first  -- the web form's own spelling
from spellings
group by all
