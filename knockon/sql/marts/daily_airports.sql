-- Each day's departures from each airport, and the arrivals at it.
-- Reads: daily_sums
with outbound as (
    select
        * exclude (late_arrivals, arr_late_min),
        origin as airport
    from daily_sums
    where origin is not null and dest is null
),

inbound as (
    select
        flight_date,
        dest as airport,
        sum(flights) as arrivals,
        sum(late_arrivals) as late_arrivals,
        sum(arr_late_min) as arr_late_min
    from daily_sums
    where dest is not null
    group by all
)

select
    flight_date,
    airport,
    coalesce(columns(['flights', 'cancellations', 'late_departures', 'extreme_delays', 'dep_late_min']), 0),
    coalesce(columns(['arrivals', 'late_arrivals', 'arr_late_min']), 0),
    if(outbound.flights is null, 0, outbound.diversions) as diversions,
    outbound.mean_dep_delay_min,
    outbound.late_share
from outbound
full join inbound using (flight_date, airport)
