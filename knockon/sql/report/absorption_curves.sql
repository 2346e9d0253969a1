-- One curve for each airport, each carrier and each kind of weather, and one for all.
-- Reads: absorption
-- Variables: span_end, span_start
select
    airport,
    carrier,
    weather,
    inbound_band,
    sum(turns)::integer as turns,
    round(weighted_avg(mean_absorbed_min, turns), 1) as absorbed_min
from absorption
where is_in_span(first_day_of(month)) and inbound_band not in ('on_time', '121+')
group by grouping sets ((inbound_band), (inbound_band, airport), (inbound_band, carrier), (inbound_band, weather))
having sum(absorption.turns) >= 5
order by inbound_band, airport, carrier, weather
