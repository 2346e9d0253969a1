-- The source rows that were left out, as they were read, each with its reason.
-- Reads: source_rows, validated_flights
select
    source_rows.*,
    validated_flights.reason
from validated_flights
inner join source_rows on validated_flights.row_id = source_rows.row_id
where validated_flights.reason is not null
