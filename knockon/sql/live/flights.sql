-- All the flights that a live forecast's features are built from, in the order of their keys.
-- Reads: given_flights, recent_flights, shifted_history
-- Variables: usual_taxi_min
with combined as (
    select * from recent_flights
    union all by name
    select * exclude (stored_date) from shifted_history
),

-- If the history has taxi times and the file has none, every aircraft in the air would seem to be still taxiing.
taxi_times as (
    select
        count(dep_utc) > 0 and count(taxi_out_min) = 0
        and (select count(taxi_out_min) > 0 from combined) as is_lacking
    from given_flights
)

select
    combined.* replace (
        coalesce(
            combined.taxi_out_min,
            if(taxi_times.is_lacking and combined.arr_utc is null, getvariable('usual_taxi_min'), null)
        )::integer as taxi_out_min
    )
from combined
cross join taxi_times
order by combined.flight_date, combined.carrier, combined.flight_number, combined.origin, combined.dest
