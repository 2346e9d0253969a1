-- The parts of the feed that have gone quiet: the whole file, a carrier, an airport's departures, or a carrier's
-- arrivals. A part is silent if enough flights have fallen due since its last news, and nearly none of them has any.
-- In a real stoppage they would gain estimates and cancellations. A record that goes on later is never silent.
-- Reads: feed_flights
-- Variables: as_of
with parts as (
    select
        *,
        unnest(['file', 'carrier', 'airport', 'arrivals']) as part,
        unnest(['', carrier, origin, carrier]) as name
    from feed_flights
    where not is_lost and greatest(sched_dep, dep) > as_of() - 3 * 1440
),

events as (
    select
        part,
        name,
        case
            when part != 'arrivals' and dep is null then sched_dep
            when part = 'arrivals' and arr is null then dep + sched_arr - sched_dep - 5
        end as due,
        not is_cancelled and not is_marked_diverted and (part = 'arrivals' or est_dep_delay_min is null) as has_no_news,
        max(
            case part when 'airport' then dep when 'arrivals' then arr else greatest(dep, arr) end
        ) over same_part as last_news,
        bool_or(has_later_arrival or (has_later_departure and part != 'arrivals')) over same_part as goes_on
    from parts
    window same_part as (partition by part, name)
),

missed as (
    select *
    from events
    where due <= as_of() and coalesce(due > last_news, true) and not goes_on
),

whole_file as (
    select
        part,
        name,
        last_news,
        greatest(last_news, min(due) - 60) as heard_at
    from missed
    where part = 'file' and has_no_news
    group by part, name, last_news
    having last_news is null or count(*) >= 4
),

-- Where a third of the latest news is bad, departures may really have stopped.
disrupted as (
    select ends.airport
    from (
        select
            unnest([origin, dest]) as airport,
            is_cancelled or dep - sched_dep > 30 as is_bad
        from feed_flights
        where if(is_cancelled, sched_dep, dep) between as_of() - 180 and as_of()
    ) as ends
    group by ends.airport
    having avg(ends.is_bad::integer) >= 1 / 3
),

-- The other parts are judged as they stood when the file was last heard from.
others as (
    select
        part,
        name,
        last_news,
        greatest(last_news, min(due) - 60) as heard_at
    from missed
    where
        part != 'file' and due <= coalesce((select whole_file.heard_at from whole_file), as_of())
        and not (part = 'airport' and name in (select disrupted.airport from disrupted))
    group by part, name, last_news
    having
        avg(has_no_news::integer) >= 0.75
        and case
            when last_news is not null then count(*) filter (has_no_news) >= 8 and max(due) - min(due) >= 30
            when part = 'arrivals' then true
            else count(*) filter (has_no_news) >= 4
        end
)

select * from whole_file
union all
select * from others
order by part, name
