select
    events.first_day,
    events.last_day,
    events.main_cause,
    costs.excess_late_min,
    costs.excess_cancellations,
    costs.cost_usd,
    array_to_string(events.airports[:4], ', ') as airports
from extreme_events as events
left join event_costs as costs on events.first_day = costs.first_day
where in_period(events.first_day) or in_period(events.last_day)
order by events.first_day
