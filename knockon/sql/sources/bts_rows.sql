-- The rows of a BTS file that are not empty. One with no readable date goes with the file's main month.
-- Reads: file_days, file_rows
with nonempty as materialized (
    select
        row_index,
        coalesce(flight_date, year || '-' || month_number || '-' || day_of_month) as date_text
    from file_rows
    where
        case
            -- Nearly every row passes this quick test.
            when origin >= 'A' and origin < 'a' then true
            else coalesce(tidy(origin), tidy(dest), tidy(flight_date), tidy(carrier), damaged_line) is not null
        end
),

date_texts as (
    select
        date_text,
        count(*) as row_count
    from nonempty
    group by date_text
),

days as (
    select
        date_texts.date_text,
        date_texts.row_count,
        file_days.day,
        strftime(file_days.day, '%Y-%m') as month
    from date_texts
    inner join file_days on day_text(date_texts.date_text) = file_days.day_text
),

main_month as (
    select month
    from days
    group by month
    order by sum(row_count) desc, month asc
    limit 1
)

select
    nonempty.row_index,
    days.day,
    coalesce(days.month, main_month.month) as month
from nonempty
cross join main_month
left join days on nonempty.date_text = days.date_text
order by nonempty.row_index
