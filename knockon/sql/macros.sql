-- Text as files spell it. The publishers' own spelling is tried first, in a CASE, which skips the rest for such rows.

create macro trimmed(text) as nullif(trim(text, ' ' || chr(9) || chr(160)), '');

create macro tidy(text) as if(regexp_full_match(text, '[!-~]+'), text, trimmed(text));

create macro day_text(text) as trimmed(regexp_replace(trimmed(text), '[T ,]+\d\d?:\d\d.*$|^(\d{5})[.,]\d+$', '\1'));

create macro is_plain_stamp(text) as regexp_full_match(text, '\d{4}-\d\d-\d\dT\d\d:\d\d:00');

create macro stamp_day(text) as if(is_plain_stamp(text), substring(text, 1, 10), day_text(text));

-- Minutes after midnight, from a time such as 13:05, 13:05:00 or 1:05 PM.
create macro colon_clock(text) as
try_cast(regexp_extract(text, '(\d\d?):[0-5]\d', 1) as integer)
% if(regexp_matches(text, '(?i)[ap]\.?m'), 12, 100) * 60
+ try_cast(regexp_extract(text, '\d:([0-5]\d)', 1) as integer)
+ if(regexp_matches(text, '(?i)p\.?m'), 720, 0);

-- A negative as accountants write it, (4) or 4-, becomes -4.
create macro signed(text) as regexp_replace(replace(trimmed(text), '−', '-'), '^\((.+)\)$|^(\d.*)-$', '-\1\2');

-- BTS has only whole numbers, so three digits after a mark make it a thousands mark, and 8,00 is 8.
create macro spelled_number(text) as coalesce(
    try_cast(
        regexp_replace(
            nullif(
                regexp_extract(
                    signed(text),
                    '^([-+]?(?:\d+|\d{1,3}(?:[.,''\x{a0}\x{202f} ]\d{3})+))(?:[.,]00?)?$', 1
                ), ''
            ), '[^-0-9]', '', 'g'
        ) as integer
    ),
    if(regexp_full_match(text, '-?\d[.,]\d+E\+\d\d'), try_cast(replace(text, ',', '.') as integer), null)
);

create macro whole_number(text) as case
    when text is null then null
    when regexp_full_match(text, '-?\d+(\.00)?') then try_cast(text as integer)
    else spelled_number(text)
end;

create macro hhmm_clock(hhmm) as case
    when hhmm between 0 and 2400 and hhmm % 100 < 60 then hhmm // 100 * 60 + hhmm % 100
end;

create macro clock(text) as case
    when regexp_full_match(text, '([01]\d|2[0-3])[0-5]\d') then text::integer // 100 * 60 + text::integer % 100
    when contains(text, ':') then colon_clock(text)
    else hhmm_clock(whole_number(text))
end;

create macro flag(text) as case
    when text in ('0', '0.00') then false
    else coalesce(spelled_number(text) != 0, try_cast(trimmed(text) as boolean))
end;

create macro is_blank(text) as upper(coalesce(tidy(text), '')) in ('', 'NA', 'N/A', '#N/A', 'NAN', 'NULL', '-');

-- NOAA appends s (suspect) and V (variable) to numbers. T, M, * and two numbers glued together give null.
create macro lcd_number(text) as if(
    regexp_full_match(text, '-?\d+(\.\d+)?'),
    text::double,
    nullif(regexp_extract(replace(signed(text), ',', '.'), '^([-+]?\d*\.?\d+(?:E[-+]\d\d)?)[sV]*$', 1), '')::double
);

-- Pressure reads about 30 in inches and 1010 in hectopascals, with or without a thousands mark.
create macro is_hectopascals(text) as case
    when regexp_matches(text, '^\s*(1\D?\d{3}|[5-9]\d\d)(\D|$)') then true
    when regexp_matches(text, '^\s*[23]\d(\D|$)') then false
end;

-- Time. Queries count in whole minutes since 1970, in UTC.

create macro minute_of(moment) as (epoch_us(moment) // 60000000)::integer;

create macro moment_of(minutes) as make_timestamp(minutes::bigint * 60000000);

-- The days that a query is about: a month, or those of a live forecast.
create macro span_start() as coalesce(getvariable('span_start'), (getvariable('month') || '-01')::date);

create macro span_end() as coalesce(getvariable('span_end'), (span_start() + interval 1 month)::date);

-- The moment of a live forecast; null in a backtest.
create macro as_of() as minute_of(getvariable('as_of')::timestamp);

-- No cutoff is earlier: the longest horizon is two days, and no airport's clock is a day ahead of UTC.
create macro earliest_cutoff() as coalesce(as_of(), minute_of(span_start()::timestamp) - 3 * 1440);

create macro latest_cutoff() as coalesce(as_of(), minute_of(span_end()::timestamp) + 1440);

-- Operating days turn at 09:00 UTC, when the network sleeps.
create macro end_of_operating_day(minutes) as (minutes + 900) // 1440 * 1440 + 540;

create macro next_step(minutes) as (minutes + 4) // 5 * 5;

-- The value that differs from minutes by whole days, and lies in the 24 hours from lowest.
create macro same_clock(minutes, lowest) as ((minutes - lowest) % 1440 + 1440) % 1440 + lowest;

create macro local_to_utc(time_zone, local_time) as timezone('UTC', timezone(time_zone, local_time));

create macro great_circle_km(latitude_a, longitude_a, latitude_b, longitude_b) as 12742 * asin(sqrt(
    sin(radians(latitude_b - latitude_a) / 2) ** 2
    + cos(radians(latitude_a)) * cos(radians(latitude_b)) * sin(radians(longitude_b - longitude_a) / 2) ** 2
));

-- Rules that more than one query uses.

create macro is_late(delay) as delay > 15;

create macro capped(delay) as least(delay, 180);

-- The 2 keeps a share of very few flights low.
create macro damped_share(part, whole) as part::float / (whole + 2)::float;

create macro flight_id(day, carrier, flight_number, origin, dest) as hash(day, carrier, flight_number, origin, dest);

create macro history_min() as 21 * 1440;

create macro habit_min() as 14 * 1440;

create macro in_reach(leg, departure) as if(departure - leg['sched_dep'] <= 3 * 1440, leg, null);

create macro aircraft_day(day, carrier, tail, flight_number) as
hash(day, carrier, coalesce(tail, flight_number::varchar));

create macro short_gap_hours() as 3;

create macro reading(report, measure) as case measure
    when 'temperature_c' then report.temperature_c
    when 'humidity_pct' then report.humidity_pct
    when 'wind_speed_ms' then report.wind_speed_ms
    when 'visibility_km' then report.visibility_km
    when 'precipitation_mm' then report.precipitation_mm
    when 'cloud_oktas' then report.cloud_oktas
end;

create macro clamp(value, low, high) as case when value < low then low when value > high then high else value end;

create macro within(value, low, high) as case when value between low and high then value end;

create macro outside(name, value, low, high) as case when value not between low and high then name || '=' || value end;

-- What was known of an earlier leg at a cutoff.

create type leg_states as enum('none', 'cancelled', 'landed', 'diverted', 'airborne', 'overdue', 'not_due');

create macro leg_state(leg, cutoff) as case
    when leg.sched_dep is null then 'none'::leg_states
    when leg.cancelled_at <= cutoff then 'cancelled'::leg_states
    when leg.arr <= cutoff then 'landed'::leg_states
    when leg.dep <= cutoff and leg.dep + leg.sched_arr - leg.sched_dep + 180 <= cutoff then 'diverted'::leg_states
    when leg.dep <= cutoff then 'airborne'::leg_states
    when leg.sched_dep <= cutoff then 'overdue'::leg_states
    else 'not_due'::leg_states
end;

create macro known_dep_delay(leg, cutoff) as case
    when leg.dep <= cutoff then leg.dep - leg.sched_dep
    when leg.cancelled_at <= cutoff then null
    when leg.sched_dep <= cutoff then cutoff - leg.sched_dep
end;

create macro known_arr_delay(leg, cutoff) as case when leg.arr <= cutoff then leg.arr - leg.sched_arr end;

-- When the leg reaches the gate, given when the one before it does: a turn takes at least 30 minutes, and a flight
-- makes up 5. A leg known to be cancelled hands on the time of the one before.
create macro expected_arrival(leg, state, arrival_before, cutoff) as case state
    when 'none'::leg_states then null
    when 'cancelled'::leg_states then arrival_before
    when 'landed'::leg_states then leg.arr
    when 'diverted'::leg_states then cutoff
    when 'airborne'::leg_states then greatest(leg.dep + leg.sched_arr - leg.sched_dep - 5, cutoff)
    else greatest(leg.sched_dep, cutoff, arrival_before + 30) + leg.sched_arr - leg.sched_dep - 5
end;

-- The same with learned times: the leg's usual quick turn, and its route's usual time from off-block and from
-- wheels-off. The longer a leg is overdue, the longer it tends to stay.
create macro likely_departure(leg, ready, cutoff) as case
    when leg.sched_dep is null then null
    when leg.dep <= cutoff then leg.dep
    when leg.sched_dep < cutoff then greatest(cutoff + least(8 + (cutoff - leg.sched_dep) // 4, 30), ready)
    else greatest(leg.sched_dep, ready)
end;

create macro likely_arrival(leg, arrival_before, cutoff, turn, block, rest) as case
    when leg.sched_dep is null then null
    when leg.cancelled_at <= cutoff then arrival_before
    when leg.arr <= cutoff then leg.arr
    when leg.wheels_off <= cutoff and rest is not null then greatest(leg.wheels_off + rest, cutoff + 3)
    else greatest(
        likely_departure(leg, arrival_before + turn, cutoff) + coalesce(block, leg.sched_arr - leg.sched_dep - 5),
        cutoff + coalesce(rest, 3)
    )
end;

-- The AbsorbScore paper standardises the four parts of its index. Fixed scales do that here, so that nothing is fitted.
create macro severity(wind_ms, rain_mm, visibility_km, humidity_pct) as list_avg([
    clamp(wind_ms / 20, 0, 1), clamp(rain_mm / 10, 0, 1), clamp(1 - visibility_km / 16, 0, 1), humidity_pct / 100
]);

create macro size_class(departures) as case
    when departures >= 200 then 'large'
    when departures >= 50 then 'medium'
    when departures >= 10 then 'small'
    else 'minor'
end;
