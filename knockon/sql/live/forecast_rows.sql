-- For each wanted cutoff, its row of features and what the file says of its flight. They are by aircraft and then by
-- time, as a what-if needs them.
-- Reads: feature_keys, given_flights, legs, wanted_cutoffs
select
    feature_keys.position,
    wanted_cutoffs.status,
    given_flights.given_tail as tail,
    given_flights.sched_dep_local,
    given_flights.sched_arr_utc,
    given_flights.source_row,
    given_flights.est_dep_delay_min,
    given_flights.est_arr_delay_min,
    given_flights.inbound_est_arr_min,
    given_flights.warning
from wanted_cutoffs
inner join feature_keys using (leg_id, cutoff)
inner join legs on wanted_cutoffs.leg_id = legs.rowid
inner join given_flights using (flight_date, carrier, flight_number, origin, dest)
order by wanted_cutoffs.leg_id, wanted_cutoffs.cutoff, wanted_cutoffs.status
