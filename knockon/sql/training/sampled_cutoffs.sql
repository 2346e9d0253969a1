-- For each flight of the span, the cutoffs of its training rows: one up to each horizon, some while it is overdue, and
-- one while it is under way. They are drawn without regard to what happened, and kept if the flight was then in that
-- state. Hashes do the drawing, so every run picks the same ones.
-- Reads: legs
-- Variables: first_day, horizons_min, share, span_start, validate_until
with drawn as (
    select
        *,
        flight_id(flight_date, carrier, flight_number, origin, dest) as id,
        getvariable('horizons_min') as horizons,
        -- Half of these are at a horizon, and half anywhere between it and the one before.
        list_transform(horizons, lambda ahead, place: sched_dep - ahead + if(  -- noqa: PRS
            draw(id, place, 2) = 0, 0, draw(id, ahead, ahead - if(place = 1, 0, horizons[place - 1]))
        )) as before_due,
        list_transform(
            [[0, 15], [15, 45], [45, 120], [120, 360], [360, 1440]],
            lambda wait: sched_dep + wait[1] + draw(id, -wait[2], wait[2] - wait[1])
        ) as overdue,
        dep + draw(id, 0, sched_arr - sched_dep + 60) as after_leaving
    from legs
    where flight_date >= span_start()
)

select
    list_filter(
        list_append(
            list_filter(before_due || overdue, lambda cutoff: is_on_gate(dep, cancelled_at, cutoff)),
            if(is_under_way(sched_dep, sched_arr, dep, arr, cancelled_at, after_leaving), after_leaving, null)
        ),
        lambda cutoff: flight_date between getvariable('first_day') and getvariable('validate_until')
        and cutoff is not null and draw(id, cutoff, 1000000) < getvariable('share') * 1000000
    ) as cutoff_list
from drawn
