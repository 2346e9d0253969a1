-- The legs of the aircraft-days on which most delay was handed from leg to leg, in the period's costliest event if it
-- has one. A day with a swapped leg or a gap comes last, since its schedule is not one that was planned.
-- Reads: event_costs, flights, propagation, rotations
-- Variables: span_end, span_start
with worst_event as (
    select
        first_day,
        last_day
    from event_costs
    where is_in_span(first_day) or is_in_span(last_day)
    order by cost_usd desc nulls last, first_day asc
    limit 1
),

aircraft_days as (
    select
        flight_date,
        carrier,
        tail,
        round(sum(inherited_min)) as day_inherited_min,
        count(worst_event.first_day) > 0 as is_in_event
    from propagation
    left join worst_event on flight_date between worst_event.first_day and worst_event.last_day
    where is_in_span(flight_date) and inherited_min > 0
    group by flight_date, carrier, tail
),

odd_days as (
    select distinct
        flight_date,
        carrier,
        tail
    from rotations
    where is_in_span(flight_date) and (is_swapped or (is_broken and prev_arr_delay_min is not null))
),

worst as (
    select
        aircraft_days.*,
        row_number() over (
            order by
                odd_days.tail is not null, is_in_event desc, day_inherited_min desc,
                flight_date asc, carrier asc, tail asc
        ) as place
    from aircraft_days
    left join odd_days using (flight_date, carrier, tail)
    qualify place <= 4
)

select
    worst.*,
    flights.flight_number,
    flights.origin,
    flights.dest,
    flights.sched_dep_utc,
    flights.sched_arr_utc,
    flights.dep_utc,
    flights.arr_utc,
    flights.dep_delay_min,
    flights.is_diverted
from worst
inner join flights using (flight_date, carrier, tail)
where not flights.is_cancelled
order by worst.place, flights.dep_utc
