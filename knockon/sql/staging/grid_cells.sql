-- How many flights fall in each cell of the grid that anomalies are found on.
-- Reads: cleaned_flights
select
    delay_cell,
    en_route_cell,
    schedule_cell,
    count(*) as flights
from cleaned_flights
where not is_cancelled
group by all
order by delay_cell, en_route_cell, schedule_cell
