-- The stored flights' carriers, each under its name on its last stored day.
-- Reads: carrier_names, daily_carriers
with stored as (
    select
        carrier,
        min(flight_date) as first_day,
        max(flight_date) as last_day
    from daily_carriers
    group by carrier
)

select
    stored.*,
    arg_max(carrier_names.name, carrier_names.from_year) as name
from stored
left join carrier_names on stored.carrier = carrier_names.carrier and year(stored.last_day) >= carrier_names.from_year
group by all
