-- For each carrier, each airport and the whole network: the share of each day's departures that were late or cancelled.
-- Reads: daily_airports, daily_carriers
-- Variables: span_end, span_start
with counts as (
    select
        *,
        unnest(['carrier', 'network']) as kind,
        unnest([carrier, '']) as code
    from daily_carriers
    union all by name
    select
        *,
        'airport' as kind,
        airport as code
    from daily_airports
),

days as (
    select
        kind,
        code,
        flight_date,
        round(sum(late_departures + cancellations) / sum(flights), 3) as share
    from counts
    where is_in_span(flight_date) and flights > 0
    group by all
)

select
    kind,
    code,
    list(flight_date order by flight_date) as days,
    list(share order by flight_date) as shares
from days
group by all
