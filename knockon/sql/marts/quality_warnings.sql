-- Signs of missing data, partly by comparison with the month before. A deliberate extract and a broken file show the
-- same signs, so these are warnings and do not stop a run.
-- Reads: flights, rejected_flights, rotations, weather, weather_forecasts
-- Variables: span_end, span_start
with this_month as (
    select * from flights
    where flight_date >= span_start()
),

missing_days as (
    select list(day(calendar.day) order by calendar.day) as days
    from range(span_start(), span_end(), interval 1 day) as calendar (day)
    where calendar.day::date not in (select this_month.flight_date from this_month)
),

carriers as (
    select
        carrier,
        count(*) filter (flight_date < span_start()) as flights_before,
        count(*) filter (flight_date >= span_start()) as flights_now,
        count(distinct flight_date) filter (flight_date >= span_start()) as days_now
    from flights
    group by carrier
),

totals as (
    select
        count(*) as flights,
        count(distinct flight_date) as days,
        count(distinct carrier) as carriers,
        avg((arr_clock_error_min != 0)::integer) as clock_error_share
    from this_month
),

busiest_airport as (
    select
        airport,
        count(*) as flights
    from (select unnest([this_month.origin, this_month.dest]) as airport from this_month) as ends
    group by airport
    order by count(*) desc, airport asc
    limit 1
),

chains as (
    select
        avg((prev_dest is not null and not is_broken)::integer) filter (flight_date >= span_start()) as rate_now,
        avg((prev_dest is not null and not is_broken)::integer) filter (flight_date < span_start()) as rate_before
    from rotations
),

weather_days as (
    select distinct
        airport,
        (observed_utc + to_minutes(utc_offset))::date as day
    from weather
    where not is_margin
),

coverage as (
    select
        avg((weather_days.day is not null)::integer) filter (flights.flight_date >= span_start()) as share_now,
        avg((weather_days.day is not null)::integer) filter (flights.flight_date < span_start()) as share_before
    from flights
    left join weather_days on flights.origin = weather_days.airport and flights.flight_date = weather_days.day
),

taf_days as (
    select distinct
        airport,
        issued_utc::date as day
    from weather_forecasts
    where not is_margin
),

taf_coverage as (
    select
        avg((taf_days.day is not null)::integer) filter (flights.flight_date >= span_start()) as share_now,
        avg((taf_days.day is not null)::integer) filter (flights.flight_date < span_start()) as share_before
    from flights
    left join taf_days on flights.origin = taf_days.airport and flights.flight_date = taf_days.day
),

causes as (
    select
        count(*) as flights,
        count(*) filter (
            carrier_delay_min + weather_delay_min + nas_delay_min + security_delay_min + late_aircraft_delay_min
            != arr_delay_min
        ) as unexplained
    from this_month
    where arr_delay_min >= 15 and carrier_delay_min is not null and repair is null and is_diverted is not true
),

findings (warning, message) as (
    select
        'missing_days',
        format('no flights on {} day(s) of the month: {}', len(days), array_to_string(days, ', '))
    from missing_days
    where days is not null
    union all
    select
        'missing_carriers',
        'carriers of the month before that have no flights: ' || string_agg(carrier, ', ' order by carrier)
    from carriers
    where flights_now = 0
    union all
    select
        'missing_carrier_days',
        'carriers with no flights on some days: ' || string_agg(carriers.carrier, ', ' order by carriers.carrier)
    from carriers
    cross join totals
    where carriers.days_now < totals.days and carriers.flights_now >= 30 * carriers.days_now and carriers.days_now > 0
    union all
    select
        'extract',
        case
            when busiest_airport.flights = totals.flights
                then 'every flight touches ' || busiest_airport.airport || ', so earlier legs are mostly missing'
            when totals.carriers = 1 then 'one carrier only, so airport measures count only its flights'
        end
    from totals
    cross join busiest_airport
    union all
    select
        'arrival_clocks',
        format('{:.1f}% of scheduled arrival clocks disagree with departure plus block time', 100 * clock_error_share)
    from totals
    where clock_error_share > 0.01
    union all
    select
        'delay_causes',
        format(
            'the five delay causes do not add up to the arrival delay on {:,} of {:,} late flights: '
            || 'BTS may have added a cause that is not read', unexplained, flights
        )
    from causes
    where unexplained > 0.005 * flights
    union all
    select
        'rejected_rows',
        format('{:,} source rows are in rejected_flights, mostly for: {}', count(*), mode(reason order by reason))
    from rejected_flights
    having count(*) > 0.01 * (select totals.flights from totals)
    union all
    select
        'chain_rate',
        format('only {:.0f}% of legs follow on from their aircraft''s last leg', 100 * rate_now)
    from chains
    where rate_now < greatest(0.6, rate_before - 0.1)
    union all
    select
        'weather_coverage',
        if(
            share_now = 0,
            'no weather: forecasts for this month use flight records alone',
            format('only {:.0f}% of flights have weather at their origin that day', 100 * share_now)
        )
    from coverage
    where share_now < greatest(0.9, share_before - 0.05)
    union all
    select
        'taf_coverage',
        format('only {:.0f}% of flights have a TAF at their origin that day, fewer than last month', 100 * share_now)
    from taf_coverage
    where share_now < share_before - 0.05
)

select
    span_month() as month,
    warning,
    message
from findings
where message is not null
