-- Where the warehouse ends long before a forecast, its last weeks still tell what is usual. They are moved forward by
-- whole weeks. They end early enough not to be taken for an aircraft's earlier legs, or for the past day's traffic.
-- Reads: older_flights
-- Variables: span_start
with older as (
    select *
    from older_flights
    where flight_date < span_start() - rotation_read_days() - 1
),

shift as (
    select to_days(((span_start() - rotation_read_days() - 1 - max(flight_date)) // 7 * 7)::integer) as weeks
    from older
)

select
    older.flight_date as stored_date,
    (older.flight_date + shift.weeks)::date as flight_date,
    older.carrier,
    older.flight_number,
    older.origin,
    older.dest,
    older.tail,
    older.distance_km,
    older.is_diverted,
    older.taxi_out_min,
    older.is_cancelled,
    columns('_(utc|local)$') + shift.weeks
from older
cross join shift
where older.flight_date + shift.weeks >= span_start() - history_read_days()
