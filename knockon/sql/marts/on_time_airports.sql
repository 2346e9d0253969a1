-- Each airport's month by DOT's rules. The causes of delay are those of the flights into it, as in BTS's own tables.
-- Reads: on_time_sums, tarmac_delays
-- Variables: span_start
with inbound as (
    select
        * exclude (on_time_departures, mean_taxi_out_min),
        dest as airport
    from on_time_sums
    where dest is not null
),

outbound as (
    select
        origin as airport,
        flights as departures,
        on_time_departures,
        cancellations as cancelled_departures,
        mean_taxi_out_min,
        has_taxi_times
    from on_time_sums
    where origin is not null
),

waits as (
    select
        airport,
        count(*) as delays
    from tarmac_delays
    group by airport
)

select
    airport,
    inbound.* exclude (airport),
    outbound.mean_taxi_out_min,
    span_month() as month,
    coalesce(inbound.flights, 0) as arrivals,
    coalesce(inbound.cancellations, 0) as cancelled_arrivals,
    inbound.diversions as diverted_arrivals,
    inbound.on_time_arrivals / inbound.flights as on_time_arrival_share,
    coalesce(outbound.departures, 0) as departures,
    coalesce(outbound.on_time_departures, 0) as on_time_departures,
    coalesce(outbound.cancelled_departures, 0) as cancelled_departures,
    outbound.on_time_departures / outbound.departures as on_time_departure_share,
    if(coalesce(inbound.has_taxi_times, outbound.has_taxi_times), coalesce(waits.delays, 0), null) as tarmac_delays
from inbound
full join outbound using (airport)
left join waits using (airport)
