-- What each event added, compared per flight with the median ordinary day of the weeks on either side. A cancelled
-- flight has its own price, so only the flights that flew are expected to be late.
-- Reads: daily_carriers, extreme_events
-- Variables: cancellation_usd, delay_minute_usd
with days as (
    select
        flight_date,
        sum(flights) as flights,
        sum(dep_late_min) as dep_late_min,
        sum(cancellations) as cancellations,
        sum(dep_late_min) / nullif(sum(flights - cancellations), 0) as late_min_each,
        sum(cancellations) / sum(flights) as cancelled_share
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
        events.last_day,
        median(ordinary_days.late_min_each) as late_min_each,
        median(ordinary_days.cancelled_share) as cancelled_share
    from extreme_events as events
    left join ordinary_days
        on
            ordinary_days.flight_date
            between events.first_day - event_baseline_days() and events.last_day + event_baseline_days()
    group by all
),

-- Recovery lasts for as long as each next day has over twice the ordinary cancellations or delay.
strained as (
    select
        ordinary.first_day,
        later.flight_date
    from ordinary
    inner join ordinary_days as later
        on later.flight_date between ordinary.last_day + 1 and ordinary.last_day + most_recovery_days()
    where later.cancelled_share > 2 * ordinary.cancelled_share or later.late_min_each > 2 * ordinary.late_min_each
    qualify
        later.flight_date - ordinary.last_day
        = row_number() over (partition by ordinary.first_day order by later.flight_date)
),

spans as (
    select
        ordinary.*,
        count(strained.flight_date)::integer as recovery_days
    from ordinary
    left join strained on ordinary.first_day = strained.first_day
    group by all
),

totals as (
    select
        spans.*,
        sum(days.flights) as flights,
        sum(days.cancellations) as cancellations,
        sum(days.dep_late_min) as dep_late_min
    from spans
    inner join days on days.flight_date between spans.first_day and spans.last_day + spans.recovery_days
    group by all
)

select
    *,
    round(dep_late_min - (flights - cancellations) * late_min_each) as excess_late_min,
    round(cancellations - flights * cancelled_share) as excess_cancellations,
    getvariable('delay_minute_usd') as delay_minute_usd,
    getvariable('cancellation_usd') as cancellation_usd,
    round(excess_late_min * delay_minute_usd + excess_cancellations * cancellation_usd) as cost_usd
from totals
