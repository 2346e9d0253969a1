select
    source_rows.*,
    judged_flights.reason
from judged_flights
inner join source_rows on judged_flights.row_id = source_rows.row_id
where judged_flights.reason is not null
