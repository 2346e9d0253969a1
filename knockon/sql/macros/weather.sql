-- The definitions about weather that more than one query uses.

create macro measure_of(report, measure) as case measure
    when 'temperature_c' then report.temperature_c
    when 'humidity_pct' then report.humidity_pct
    when 'wind_speed_ms' then report.wind_speed_ms
    when 'visibility_km' then report.visibility_km
    when 'precipitation_mm' then report.precipitation_mm
    when 'cloud_oktas' then report.cloud_oktas
end;

-- The column impossible_values lists the blanked measures as name=value. These two write and read its entries.
create macro impossible_entry(value, name) as if(not is_in_bounds(value, name), name || '=' || value, null);

create macro impossible_value(entries, name) as try_cast(regexp_extract(entries, name || '=(\S+)', 1) as double);

create macro is_low_visibility(visibility_km) as visibility_km < low_visibility_km();

create macro weather_kind(visibility_km, precipitation_mm, wind_speed_ms) as case
    when is_low_visibility(visibility_km) then 'low_visibility'
    when precipitation_mm > 0 then 'wet'
    when wind_speed_ms >= 10 then 'windy'
    when coalesce(visibility_km, precipitation_mm, wind_speed_ms) is not null then 'fair'
end;

-- The AbsorbScore paper standardises the four parts of its index. Fixed scales do that here, so that nothing is fitted.
create macro severity(wind_ms, rain_mm, visibility_km, humidity_pct) as list_avg([
    clamp(wind_ms / 20, 0, 1), clamp(rain_mm / 10, 0, 1), clamp(1 - visibility_km / 16, 0, 1), humidity_pct / 100
]);

-- The paper's two interaction terms.
create macro hour_by_visibility(dep_hour, visibility_km) as dep_hour * is_low_visibility(visibility_km)::integer;

create macro turn_by_severity(turn_min, weather_severity) as clamp(turn_min, 0, longest_turn_min()) * weather_severity;

-- These two carry a value forward: the first marks when it was last given, and the second drops it after a short gap.
create macro moment_of(value, moment) as if(value is null, null, moment);

create macro if_recent(value, age_min) as if(age_min < (short_gap_hours() + 1) * 60, value, null);

create macro has_papers_gaps() as getvariable('weather_gaps') = 'paper';
