"""Write a home's flights, weather and TAFs out as source files, with everything after a moment changed at random."""

from knockon.schema import FEATURES, FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.sources.airports import airports_table
from knockon.storage.database import connect, literal
from knockon.storage.partitions import PartitionSet
from tests.support import build, make_home

FLIGHTS_EXPORT = """
with changed as (
    select *,
        (hash(flight_date, flight_number, origin, dest) % 997)::int as draw,
        date_diff('minute', sched_dep_utc, getvariable('moment')) as elapsed,
        coalesce(dep_utc <= getvariable('moment'), false) as has_left,
        greatest(sched_dep_utc, dep_utc) + interval 60 minute > getvariable('moment') as may_yet_cancel,
        coalesce(arr_utc <= getvariable('moment'), false)
            or (is_cancelled and not may_yet_cancel) or (has_left and arr_utc is null and not is_cancelled) as is_over,
        if(is_over, is_cancelled, draw % 5 = 0 and if(has_left, may_yet_cancel, elapsed < 60)) as cancels,
        case when is_over or has_left then dep_delay_min when not cancels then greatest(elapsed + 1, -10) +
            draw % 90 end as leaves,
        if(is_over, is_diverted, not cancels and draw % 7 = 0) as diverts,
        case when is_over then arr_delay_min
            when not cancels then greatest(elapsed - sched_block_min + 1, leaves - 5) + draw % 40 end as lands
    from flights
)
select strftime(flight_date, '%-m/%-d/%Y 12:00:00 AM') as FL_DATE, carrier as OP_UNIQUE_CARRIER, tail as TAIL_NUM,
    flight_number as OP_CARRIER_FL_NUM, origin as ORIGIN, dest as DEST,
    origin_city as ORIGIN_CITY_NAME, origin_state as ORIGIN_STATE_ABR,
    dest_city as DEST_CITY_NAME, dest_state as DEST_STATE_ABR,
    if(sched_dep_local::date > flight_date, '2400', strftime(sched_dep_local, '%H%M')) as CRS_DEP_TIME,
    sched_block_min as CRS_ELAPSED_TIME, leaves as DEP_DELAY, if(diverts, null, lands) as ARR_DELAY,
    if(diverts, lands, null) as DIV_ARR_DELAY, cancels::int as CANCELLED, diverts::int as DIVERTED,
    case when is_over then taxi_out_min when not has_left then draw % 90
        when elapsed >= leaves + taxi_out_min then taxi_out_min
        else taxi_out_min + draw % 30 end as TAXI_OUT,
    if(is_over, taxi_in_min, draw % 9) as TAXI_IN,
    if(is_over, weather_delay_min, draw) as WEATHER_DELAY
from changed
"""
WEATHER_EXPORT = """
with changed as (
    select *, observed_utc > getvariable('moment') as is_later, (hash(airport, observed_utc) % 997)::int as draw
    from (select distinct on (airport, observed_utc) * from weather) join airports on code = airport
)
select 'AT' || airport as STATION, latitude as LATITUDE, longitude as LONGITUDE, 1010 as HourlyStationPressure,
    observed_utc + to_minutes(utc_offset + is_later::int * (draw % 3)) as DATE,
    if(is_routine, 'FM-15', 'FM-16') as REPORT_TYPE,
    if(is_later, draw % 40, temperature_c) as HourlyDryBulbTemperature,
    if(is_later, draw % 100, humidity_pct) as HourlyRelativeHumidity,
    if(is_later, draw % 25, wind_speed_ms) as HourlyWindSpeed,
    if(is_later, draw % 35, wind_gust_ms) as HourlyWindGustSpeed,
    if(is_later, draw % 360, wind_direction_deg) as HourlyWindDirection,
    if(is_later, draw % 16, visibility_km) as HourlyVisibility,
    if(is_later, draw % 9, precipitation_mm) as HourlyPrecipitation,
    if(is_later, 'BKN:07 ' || draw % 50, coalesce('OVC:08 ' || ceiling_m / 100, 'CLR:00')) as HourlySkyConditions,
    if(is_later, ['TS |TS |', 'FZFG |SN |', 'RA ||'][draw % 3 + 1], present_weather) as HourlyPresentWeatherType
from changed
-- Some later reports vanish. Some stations are silent across the moment in both worlds, so that gaps are being filled.
where not (is_later and draw % 4 = 0)
    and not (ascii(airport) % 3 = 1 and abs(date_diff('hour', observed_utc, getvariable('silence'))) <=
        ascii(airport[2]) % 9)
"""
# Later TAFs change, some vanish, and every airport gets an amendment a minute after the moment.
TAF_EXPORT = """
with changed as (
    select *, issued_utc > getvariable('moment') as is_later, (hash(airport, issued_utc) % 997)::int as draw
    from (select distinct on (airport, issued_utc, group_number) * from weather_forecasts)
)
select airport as station, issued_utc as valid, valid_from_utc as fx_valid,
    if(kind = 'prevailing', null, valid_to_utc) as fx_valid_end,
    case kind when 'temporary' then 'Temporary' when 'probable' then 'Probability 30' else 'Forecast' end as ftype,
    if(is_later, draw % 40, round(wind_speed_ms * 1.944)) as sknt, if(is_later, draw % 6, 6.01) as visibility,
    if(is_later, ['+TSRA', 'SN', 'FZRA'][draw % 3 + 1], present_weather) as presentwx, 'OVC' as skyc,
    if(is_later, draw, 5000) as skyl
from changed
where not (is_later and draw % 4 = 0)
union all by name
select distinct airport as station, getvariable('moment') + interval 1 minute as valid,
    getvariable('moment') - interval 30 minute as fx_valid, 45 as sknt, '+SN' as presentwx
from changed
where is_later
"""
NEVER = "2100-01-01 00:00"


def export_changed_after(home, folder, moment, silence):
    folder.mkdir(parents=True)
    with connect(home) as db:
        db.register("airports", airports_table())
        for name, value in (("moment", moment), ("silence", silence)):
            db.execute(f"set variable {name} = ?::timestamp", [value])
        for table, query in ((FLIGHTS, FLIGHTS_EXPORT), (WEATHER, WEATHER_EXPORT), (WEATHER_FORECASTS, TAF_EXPORT)):
            PartitionSet.of(home, table).bind(db)
            db.execute(f"copy ({query}) to {literal(folder / f'{table.name}.csv')} (header, new_line '\\r\\n')")
    return folder


def count_changed_features(home, folder, moment):
    """Rebuild the features with and without the change. Count the rows up to the moment, and those that differ."""
    months, worlds = PartitionSet.of(home, FLIGHTS).months, []
    for name, changed_after in (("same", NEVER), ("changed", moment)):
        source = export_changed_after(home, folder / name / "source", changed_after, silence=moment)
        worlds.append(build(make_home(folder / name / "home"), source, months, ["airport_status", "features"]))
    same, changed = (PartitionSet.of(world, FEATURES).select for world in worlds)

    def differing(when):
        one, other = (f"{select} where cutoff_utc {when} {literal(moment)}" for select in (same, changed))
        return f"(select count(*) from (({one} except all {other}) union all ({other} except all {one})))"

    with connect(home) as db:
        compared = f"(select count(*) from ({same}) where cutoff_utc <= {literal(moment)})"
        counts = db.execute(f"select {compared}, {differing('<=')}, {differing('>')}").fetchall()[0]
    return dict(zip(("compared", "before", "after"), counts, strict=True))
