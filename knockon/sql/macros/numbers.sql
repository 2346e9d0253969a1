-- General helpers for numbers. The macros lowest(name) and highest(name) give a column's declared bounds.

create macro clamp(value, low, high) as case when value < low then low when value > high then high else value end;

create macro within(value, low, high) as case when value between low and high then value end;

create macro is_in_bounds(value, name) as value between lowest(name) and highest(name);

create macro within_bounds(value, name) as case when is_in_bounds(value, name) then value end;

-- Adding 2 to the whole keeps the share low when it rests on very few flights.
create macro damped_share(part, whole) as part::float / (whole + 2)::float;

-- Decimals add up to the same sum in any order, which floats do not.
create macro as_decimal(value) as value::decimal(18, 6);

create macro great_circle_km(latitude_a, longitude_a, latitude_b, longitude_b) as 12742 * asin(sqrt(
    sin(radians(latitude_b - latitude_a) / 2) ** 2
    + cos(radians(latitude_a)) * cos(radians(latitude_b)) * sin(radians(longitude_b - longitude_a) / 2) ** 2
));

-- A whole number from 0 to below the count, which looks random and is the same on every run.
create macro draw(id, seed, count) as (hash(hash(id, seed::bigint)) % count::ubigint)::integer;
