-- The definitions about flights that more than one query uses. Their constants are in rules.py.

create macro flight_id(day, carrier, flight_number, origin, dest) as hash(day, carrier, flight_number, origin, dest);

-- Some carriers report fleet numbers in place of registrations, so a tail identifies an aircraft only with its carrier.
create macro aircraft_id(carrier, tail) as hash(carrier, tail);

-- A flight with no tail is grouped by its flight number.
create macro aircraft_day(day, carrier, tail, flight_number) as
hash(day, carrier, coalesce(tail, flight_number::varchar));

create macro is_late(delay) as delay > late_min();

create macro is_extreme_delay(delay) as delay > extreme_min();

create macro capped(delay) as least(delay, delay_cap_min());

-- Held to a narrow range, a mean says how a typical flight does.
create macro usual_delay(delay) as clamp(delay, -10, 30);

-- The minute from which it is known whether a flight was cancelled. A flight can be cancelled after off-block.
create macro cancellation_known_at(sched_dep, dep) as greatest(sched_dep, dep) + cancellation_lag_min();

-- The minute from which a flight that has left and not landed counts as diverted.
create macro diversion_known_at(sched_dep, sched_arr, dep) as dep + sched_arr - sched_dep + diversion_lag_min();

-- Headline figures are over the flights that flew, on an aircraft that was not swapped onto them.
create macro is_headline(is_cancelled, is_swapped) as not is_cancelled and not is_swapped;

-- A source row's delays, from the signed column or else from the one that is clipped at zero.
create macro reported_delay(signed_delay, clipped_delay) as coalesce(signed_delay, nullif(clipped_delay, 0));

-- With only a clock time to go by, a departure is taken to be between 2 hours early and 22 hours late.
create macro earliest_clock_delay() as -120;

create macro size_class(departures) as case
    when departures >= 200 then 'large'
    when departures >= 50 then 'medium'
    when departures >= 10 then 'small'
    else 'minor'
end;

-- The lateness that is carried across a buffer, by the setting buffers_absorb.
create macro carried_min(earlier, later, buffer) as case
    when earlier = 0 or later = 0 then 0
    when getvariable('buffers_absorb') = 'new_first' then least(earlier, later)
    when getvariable('buffers_absorb') = 'inherited_first' then clamp(earlier - buffer, 0, later)
    else earlier * later / greatest(later + buffer, earlier)
end;
