-- Time. Queries count in whole minutes since 1970, in UTC.

create macro minute_of(moment) as (epoch_us(moment) // 60000000)::integer;

create macro timestamp_of(minutes) as make_timestamp(minutes::bigint * 60000000);

create macro local_to_utc(time_zone, local_time) as timezone('UTC', timezone(time_zone, local_time));

create macro utc_to_local(time_zone, utc_time) as timezone(time_zone, timezone('UTC', utc_time));

-- The days that a query is about: a month, a report's period, or those of a live forecast. The end is exclusive.
create macro span_start() as getvariable('span_start')::date;

create macro span_end() as getvariable('span_end')::date;

create macro is_in_span(day) as day >= span_start() and day < span_end();

create macro span_month() as strftime(span_start(), '%Y-%m');

create macro first_day_of(month) as (month || '-01')::date;

-- The minute of a live forecast. It is null when stored months are being built.
create macro as_of() as minute_of(getvariable('as_of')::timestamp);

-- Every cutoff of the span's flights lies between these two.
create macro earliest_cutoff() as coalesce(
    getvariable('first_cutoff')::integer, minute_of(span_start()::timestamp) - cutoff_read_days() * 1440
);

create macro latest_cutoff() as coalesce(as_of(), minute_of(span_end()::timestamp) + 1440);

-- An operating day ends at 09:00 UTC, when the network is at its quietest.
create macro end_of_operating_day(minutes) as (minutes + 900) // 1440 * 1440 + 540;

-- A model whose data ends with this day has learned nothing that became known after this minute.
create macro data_end(day) as minute_of(day::timestamp) + 1440 + data_end_min();

create macro round_up_5_min(minutes) as (minutes + 4) // 5 * 5;

-- A clock time says nothing of the day. This adds whole days until the value lies in the 24 hours from earliest.
create macro wrap_clock(minutes, earliest) as ((minutes - earliest) % 1440 + 1440) % 1440 + earliest;

-- A zone is a struct of its offsets from UTC before and after its clocks change, as in sources/time_zones.py. The hour
-- that spring skips, and the hour that autumn repeats, are both read on winter time.
create macro to_utc(local_minute, tz) as
local_minute - if(local_minute >= tz.changes_at + tz.after, tz.after, tz.before);

create macro to_local(utc_minute, tz) as utc_minute + if(utc_minute >= tz.changes_at, tz.after, tz.before);

create macro repeated_minutes(local_minute, tz) as if(
    local_minute - tz.changes_at between tz.after and tz.before - 1, tz.before - tz.after, 0
);

-- The midnight of a time that has its own day, or null. Of a date's two readings, that nearer the flight's is taken.
create macro stamp_midnight(stamp, midnight) as case
    when stamp.days_later is not null then midnight + stamp.days_later * 1440
    when abs(stamp.day_first_day * 1440 - midnight) < abs(stamp.month_first_day * 1440 - midnight)
        then stamp.day_first_day * 1440
    else stamp.month_first_day * 1440
end;

-- A time with a zone and no date, such as 1830Z, is taken to lie in the 24 hours from earliest.
create macro stamp_utc(stamp, clock, midnight, tz, earliest) as coalesce(
    stamp_midnight(stamp, midnight) + clock - stamp.utc_offset,
    to_utc(stamp_midnight(stamp, midnight) + clock, tz),
    wrap_clock(clock - stamp.utc_offset, earliest)
);
