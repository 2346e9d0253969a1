-- The rows of a BTS file that are not empty. One with no readable date goes with the file's main month.
with spelled as materialized (
    select
        place,
        coalesce(flight_date, year || '-' || month_number || '-' || day_of_month) as spelling
    from file_rows
    where
        case
            when origin >= 'A' and origin < 'a' then true
            else coalesce(tidy(origin), tidy(dest), tidy(flight_date), tidy(carrier), damaged_line) is not null
        end
),

spellings as (
    select
        spelling,
        count(*) as row_count
    from spelled
    group by spelling
),

days as (
    select
        spellings.spelling,
        spellings.row_count,
        file_days.day,
        strftime(file_days.day, '%Y-%m') as month
    from spellings
    inner join file_days on day_text(spellings.spelling) = file_days.day_text
),

main_month as (
    select month
    from days
    group by month
    order by sum(row_count) desc, month asc
    limit 1
)

select
    spelled.place,
    days.day,
    coalesce(days.month, main_month.month) as month
from spelled
cross join main_month
left join days on spelled.spelling = days.spelling
order by spelled.place
