-- Each reason for which rows were left out, with how many there are and three examples. The commonest comes first.
-- Reads: source_rows, validated_flights
select
    validated_flights.reason,
    count(*) as row_count,
    -- A row that only repeats another's key can be read, so it does not count as unusable.
    bool_or(validated_flights.row_error is not null) as is_unusable,
    min(concat_ws(
        ' ', source_rows.flight_date, source_rows.carrier, source_rows.flight_number, source_rows.origin,
        source_rows.dest, source_rows.sched_dep_time
    ), 3) as examples
from validated_flights
inner join source_rows on validated_flights.row_id = source_rows.row_id
where validated_flights.reason is not null
group by validated_flights.reason
order by row_count desc, validated_flights.reason asc
