-- A backtest's outlook beside what happened, and beside the calendar's climate. That is the share of bad hours in the
-- months that the warehouse then had: at that hour of the day, then at that airport, then in that month of the year.
-- Each is shrunk towards the one before.
-- Reads: airport_hours, flights
-- Variables: lag_months, last_stored_month, month
with hours as (
    select
        origin as airport,
        date_trunc('hour', sched_dep_utc) as hour_utc,
        strftime(flight_date, '%Y-%m') as month,
        min(hour(sched_dep_local)) as local_hour,
        count(*) as departures,
        count(*) filter (is_late(dep_delay_min) and not is_cancelled) as late,
        count(*) filter (is_cancelled) as cancelled,
        count(*) filter (is_cancelled or dep_delay_min > 60) * bad_hour_one_in() >= count(*) as is_bad_hour
    from flights
    group by all
),

past as (
    select *
    from hours
    where month <= getvariable('last_stored_month') and departures >= fewest_outlook_departures()
),

by_hour as (
    select
        local_hour,
        (count_if(is_bad_hour) + 0.5) / (count(*) + 1) as share
    from past
    group by local_hour
),

by_airport as (
    select
        airport,
        local_hour,
        count(*) as days,
        count_if(is_bad_hour) as bad_days,
        count_if(right(month, 2) = right(getvariable('month'), 2)) as days_in_season,
        count_if(is_bad_hour and right(month, 2) = right(getvariable('month'), 2)) as bad_days_in_season
    from past
    group by airport, local_hour
)

select
    airport_hours.*,
    getvariable('lag_months') as lag_months,
    coalesce((by_airport.bad_days + 30 * by_hour.share) / (by_airport.days + 30), by_hour.share) as all_year,
    coalesce(
        (by_airport.bad_days_in_season + 30 * all_year) / (by_airport.days_in_season + 30), all_year
    ) as p_bad_hour_climate,
    hours.late,
    hours.cancelled,
    hours.is_bad_hour
from airport_hours
inner join hours using (airport, hour_utc)
left join by_hour on hours.local_hour = by_hour.local_hour
left join by_airport on hours.airport = by_airport.airport and hours.local_hour = by_airport.local_hour
where hours.month = getvariable('month')
