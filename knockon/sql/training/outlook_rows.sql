-- The features of whole days at whole airports, with whether each flight was cancelled or left over an hour late. Above
-- the row limit, a hash picks the airports' days. Outcomes that came after the end of the model's data are left out.
-- Reads: features, outcomes
-- Variables: last_learned_day, row_limit, span_end, span_start
with size as (
    select count(*)::ubigint as row_count from features
    where is_in_span(flight_date)
)

select
    features.*,
    coalesce(outcomes.delay_min > 60, true) as has_failed
from features
inner join outcomes using (flight_date, carrier, flight_number, origin, dest)
where
    is_in_span(flight_date)
    and hash(origin, flight_date) % (select size.row_count from size) < getvariable('row_limit')
    and (outcomes.is_cancelled or outcomes.delay_min is not null)
    and cancellation_known_at(minute_of(outcomes.sched_dep_utc), minute_of(outcomes.dep_utc))
    <= data_end(getvariable('last_learned_day'))
order by outcomes.flight_id, features.horizon_min
