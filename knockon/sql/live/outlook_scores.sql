-- The hours that a backtest's outlook is measured on. A bad hour counts as a delay of 1.
-- Reads: backtest_outlook
select
    horizon_min,
    p_bad_hour as p_late,
    p_bad_hour_climate,
    is_bad_hour::integer as delay_min,
    minute_of(hour_utc) // 1440 as day,
    hash(airport, day) as aircraft
from backtest_outlook
where departures >= fewest_outlook_departures() and p_bad_hour_climate is not null
order by horizon_min, airport, hour_utc
