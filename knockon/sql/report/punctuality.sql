-- The period's figures for each carrier, each airport and the whole network, the busiest first.
-- Reads: carriers, named_airports, on_time_airports, on_time_carriers, propagation, weather_effects
-- Variables: span_end, span_start
with months as (
    select
        *,
        unnest(['carrier', 'network']) as kind,
        unnest([carrier, '']) as code
    from on_time_carriers
    union all by name
    select
        *,
        'airport' as kind,
        airport as code
    from on_time_airports
),

on_time as (
    select
        kind,
        code,
        sum(departures)::integer as departures,
        sum(on_time_arrivals) / sum(arrivals) filter (on_time_arrivals is not null) as on_time_arrival_share,
        sum(on_time_departures) / nullif(sum(departures), 0) as on_time_departure_share,
        sum(cancelled_departures) / nullif(sum(departures), 0) as cancelled_share,
        round(weighted_avg(mean_taxi_out_min, departures - cancelled_departures), 2) as taxi_out_min
    from months
    where is_in_span(first_day_of(month))
    group by kind, code
),

delays as (
    select
        case when carrier is not null then 'carrier' when origin is not null then 'airport' else 'network' end as kind,
        coalesce(carrier, origin, '') as code,
        round(avg(new_min), 2) as new_min,
        round(avg(inherited_min), 2) as inherited_min,
        round(1 - sum(inherited_min) / nullif(sum(inbound_late_min), 0), 3) as absorbed_share
    from propagation
    where is_in_span(flight_date)
    group by grouping sets ((carrier), (origin), ())
),

bad_weather as (
    select
        if(airport is null, 'network', 'airport') as kind,
        coalesce(airport, '') as code,
        round(sum(excess_late_min) / 60) as weather_hours
    from weather_effects
    where is_in_span(first_day_of(month))
    group by rollup (airport)
)

select
    on_time.*,
    delays.* exclude (kind, code),
    bad_weather.weather_hours,
    coalesce(
        carriers.name,
        if(
            contains(named_airports.name, named_airports.city) is not false,
            named_airports.name,
            named_airports.name || ', ' || named_airports.city
        )
    ) as name
from on_time
left join delays using (kind, code)
left join bad_weather using (kind, code)
left join carriers on on_time.kind = 'carrier' and on_time.code = carriers.carrier
left join named_airports on on_time.kind = 'airport' and on_time.code = named_airports.code
order by on_time.kind desc, on_time.departures desc, on_time.code asc
