-- Reading numbers, clocks and flags from text. Each macro tries the publisher's own format first, inside a CASE, so
-- that rows in that format never pay for the slower patterns.

create macro trimmed(text) as nullif(trim(text, ' ' || chr(9) || chr(160)), '');

create macro tidy(text) as if(regexp_full_match(text, '[!-~]+'), text, trimmed(text));

create macro day_text(text) as trimmed(regexp_replace(trimmed(text), '[T ,]+\d\d?:\d\d.*$|^(\d{5})[.,]\d+$', '\1'));

create macro is_iso_timestamp(text) as regexp_full_match(text, '\d{4}-\d\d-\d\dT\d\d:\d\d:00');

create macro timestamp_day(text) as if(is_iso_timestamp(text), substring(text, 1, 10), day_text(text));

-- Minutes after midnight, from a time such as 13:05, 13:05:00 or 1:05 PM.
create macro colon_clock(text) as
try_cast(regexp_extract(text, '(\d\d?):[0-5]\d', 1) as integer)
% if(regexp_matches(text, '(?i)[ap]\.?m'), 12, 100) * 60
+ try_cast(regexp_extract(text, '\d:([0-5]\d)', 1) as integer)
+ if(regexp_matches(text, '(?i)p\.?m'), 720, 0);

-- A negative as accountants write it, (4) or 4-, becomes -4.
create macro with_minus_sign(text) as regexp_replace(replace(trimmed(text), '−', '-'), '^\((.+)\)$|^(\d.*)-$', '-\1\2');

-- BTS has only whole numbers, so three digits after a mark make it a thousands mark, and 8,00 is 8.
create macro formatted_number(text) as coalesce(
    try_cast(
        regexp_replace(
            nullif(
                regexp_extract(
                    with_minus_sign(text),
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
    else formatted_number(text)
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
    else coalesce(formatted_number(text) != 0, try_cast(trimmed(text) as boolean))
end;

create macro is_blank(text) as upper(coalesce(tidy(text), '')) in ('', 'NA', 'N/A', '#N/A', 'NAN', 'NULL', '-');

-- NOAA appends s (suspect) and V (variable) to numbers. T, M, * and two numbers glued together give null.
create macro lcd_number(text) as if(
    regexp_full_match(text, '-?\d+(\.\d+)?'),
    text::double,
    nullif(
        regexp_extract(replace(with_minus_sign(text), ',', '.'), '^([-+]?\d*\.?\d+(?:E[-+]\d\d)?)[sV]*$', 1), ''
    )::double
);

-- Pressure reads about 30 in inches and 1010 in hectopascals, with or without a thousands mark.
create macro is_hectopascals(text) as case
    when regexp_matches(text, '^\s*(1\D?\d{3}|[5-9]\d\d)(\D|$)') then true
    when regexp_matches(text, '^\s*[23]\d(\D|$)') then false
end;
