-- The definitions about flights that more than one query uses. Their constants are in rules.py.

create macro flight_id(day, carrier, flight_number, origin, dest) as hash(day, carrier, flight_number, origin, dest);

-- Some carriers report fleet numbers in place of registrations, so a tail identifies an aircraft only with its carrier.
create macro aircraft_id(carrier, tail) as hash(carrier, tail);

-- A flight with no tail is grouped by its flight number.
create macro aircraft_day(day, carrier, tail, flight_number) as
hash(day, carrier, coalesce(tail, flight_number::varchar));

create macro is_late(delay) as delay > late_min();

create macro is_late_by_dot(delay) as delay >= late_arrival_min();

-- A flag of a rejected row, which holds its fields as text.
create macro is_true_text(flag) as coalesce(try_cast(flag as double) != 0, try_cast(flag as boolean), false);

create macro is_extreme_delay(delay) as delay > extreme_min();

create macro capped(delay) as least(delay, delay_cap_min());

-- Held to a narrow range, a mean says how a typical flight does.
create macro usual_delay(delay) as clamp(delay, -10, 30);

-- The minute from which it is known whether a flight was cancelled. A flight can be cancelled after off-block.
create macro cancellation_known_at(sched_dep, dep) as greatest(sched_dep, dep) + cancellation_lag_min();

-- The minute from which a flight that has left and not landed counts as diverted.
create macro diversion_known_at(sched_dep, sched_arr, dep) as dep + sched_arr - sched_dep + diversion_lag_min();

create macro is_on_gate(dep, cancelled_at, cutoff) as coalesce(least(dep, cancelled_at) > cutoff, true);

-- Off the gate, and not yet known to have arrived, or to be cancelled or diverted.
create macro is_under_way(sched_dep, sched_arr, dep, arr, cancelled_at, cutoff) as coalesce(
    dep <= cutoff and least(arr, cancelled_at, diversion_known_at(sched_dep, sched_arr, dep)) > cutoff, false
);

-- The time between the gates, and how far it exceeds the schedule. Both are bounded, for use in means.
create macro bounded_block(sched_dep, sched_arr, dep, arr) as
clamp(arr - dep, sched_arr - sched_dep - 45, sched_arr - sched_dep + 45);

create macro lost_en_route(sched_dep, sched_arr, dep, arr) as clamp(arr - sched_arr - (dep - sched_dep), -40, 60);

-- Flights meet the same winds if they cross the same region on the same one of eight headings. Over the United States,
-- a degree of longitude is about 0.8 of one of latitude.
create macro corridor_id(latitude_a, longitude_a, latitude_b, longitude_b) as hash(
    floor((latitude_a + latitude_b) / 2 / 9)::integer,
    floor((longitude_a + longitude_b) / 2 / 15)::integer,
    (round(atan2(latitude_b - latitude_a, 0.8 * (longitude_b - longitude_a)) / (pi() / 4))::integer + 8) % 8
);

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
