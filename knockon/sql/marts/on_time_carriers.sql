-- Each carrier's month by DOT's rules.
-- Reads: on_time_sums, tarmac_delays
-- Variables: span_start
select
    *,
    span_month() as month,
    flights as arrivals,
    flights as departures,
    cancellations as cancelled_arrivals,
    cancellations as cancelled_departures,
    diversions as diverted_arrivals,
    on_time_arrivals / flights as on_time_arrival_share,
    on_time_departures / flights as on_time_departure_share,
    if(has_taxi_times, (
        select count(*) from tarmac_delays as waits
        where waits.carrier = on_time_sums.carrier
    ), null) as tarmac_delays
from on_time_sums
where carrier is not null
