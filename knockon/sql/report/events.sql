-- The period's extreme events, with their costs.
-- Reads: event_costs, extreme_events
-- Variables: span_end, span_start
select
    events.first_day,
    events.last_day,
    events.main_cause,
    costs.excess_late_min,
    costs.excess_cancellations,
    costs.cost_usd,
    costs.recovery_days,
    costs.delay_minute_usd,
    costs.cancellation_usd,
    array_to_string(events.airports[:4], ', ') as airports
from extreme_events as events
left join event_costs as costs on events.first_day = costs.first_day
where is_in_span(events.first_day) or is_in_span(events.last_day)
order by events.first_day
