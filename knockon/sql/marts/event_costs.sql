-- What each event added, compared per flight with the median ordinary day of the weeks on either side.
-- Reads: daily_carriers, extreme_events
-- Variables: cancellation_usd, delay_minute_usd
with days as (
    select
        flight_date,
        sum(flights) as flights,
        sum(dep_late_min) as dep_late_min,
        sum(cancellations) as cancellations
    from daily_carriers
    group by flight_date
),

ordinary_days as (
    select days.*
    from days
    anti join extreme_events as events on days.flight_date between events.first_day and events.last_day
),

ordinary as (
    select
        events.first_day,
        median(ordinary_days.dep_late_min / ordinary_days.flights) as late_min_each,
        median(ordinary_days.cancellations / ordinary_days.flights) as cancelled_share
    from extreme_events as events
    inner join ordinary_days
        on
            ordinary_days.flight_date
            between events.first_day - event_baseline_days() and events.last_day + event_baseline_days()
    group by events.first_day
),

totals as (
    select
        events.first_day,
        events.last_day,
        events.flights,
        events.cancellations,
        sum(days.dep_late_min) as dep_late_min
    from extreme_events as events
    inner join days on days.flight_date between events.first_day and events.last_day
    group by all
)

select
    totals.*,
    round(totals.dep_late_min - totals.flights * ordinary.late_min_each) as excess_late_min,
    round(totals.cancellations - totals.flights * ordinary.cancelled_share) as excess_cancellations,
    round(
        excess_late_min * getvariable('delay_minute_usd') + excess_cancellations * getvariable('cancellation_usd')
    ) as cost_usd
from totals
left join ordinary on totals.first_day = ordinary.first_day
