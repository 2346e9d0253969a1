-- The period's departures in each kind of weather, the costliest first.
-- Reads: weather_effects
-- Variables: span_end, span_start
select
    weather,
    sum(flights)::integer as flights,
    sum(late_departures) / nullif(sum(flights - cancellations), 0) as late_share,
    sum(cancellations) / sum(flights) as cancelled_share,
    round(sum(excess_late_min) / 60) as extra_hours,
    round(sum(excess_cancellations)) as extra_cancellations
from weather_effects
where is_in_span(first_day_of(month))
group by weather
order by weather = 'fair', extra_hours desc, weather asc
