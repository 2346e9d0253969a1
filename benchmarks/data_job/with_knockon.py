"""The steps that the assets call, with their checks and stored tables, and one join over their output."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

import knockon.dagster_project  # noqa: F401  (sets up the process as for any run)
from benchmarks.data_job import COLUMNS, HORIZON_MIN, REPORT, WEATHER_LIFE_MIN
from knockon.assets import cleaning, derivations
from knockon.assets.features.timelines import States
from knockon.assets.months import month_range, shift
from knockon.assets.resources import MONTHS_AT_ONCE, build_each
from knockon.assets.schema import AIRPORT_STATUS, FLIGHTS, ROTATIONS, WEATHER
from knockon.assets.sources import collect
from knockon.assets.sources.airports import airports, standard_offset_min
from knockon.assets.sources.stations import station_key
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice

LEGS = f"""
select legs.*, status.* exclude (airport), hash(origin) as subject, minute_of(sched_dep_utc) - {HORIZON_MIN} as cutoff
from (from rotations positional join (select sched_dep_utc, dep_delay_min from flights where not is_cancelled)) as legs
left join airport_status as status on origin = status.airport and date_trunc('hour', sched_dep_utc) = hour_utc
"""
REPORTS = f"""
with routine as (
    select hash(airport) as subject, minute_of(observed_utc) as since, {", ".join(REPORT.values())}
    from weather where is_routine
)
select subject, struct_pack(since, {", ".join(REPORT.values())}) as state from (
    from routine
    union all by name
    select subject, since + {WEATHER_LIFE_MIN + 1} as since from routine
    qualify coalesce(lead(routine.since) over (partition by subject order by routine.since) - routine.since
        > {WEATHER_LIFE_MIN + 1}, true)
)
"""


def joined(home: Home, month: str) -> pa.Table:
    with connect(home) as db:
        for table in (FLIGHTS, ROTATIONS, WEATHER):
            Slice.trailing(home, table, month).bind(db)
        Slice.of(home, AIRPORT_STATUS, month, shift(month, 1)).bind(db)
        legs, reports = (db.sql(select).to_arrow_table() for select in (LEGS, REPORTS))
    sky = States(*(column.combine_chunks() for column in reports.columns))
    found = sky.rows_at(sky.numbers_of(legs["subject"].combine_chunks()), np.asarray(legs["cutoff"]))
    return pa.table({name: sky.measures[name].take(found) if name in sky.measures else legs[name] for name in COLUMNS})


def run(source: Path, first: str, last: str, out: Path) -> dict:
    home, months, parts = Home.at(out / "home"), month_range(first, last), {}

    def each(table, build):
        build_each(home, table, months, build, MONTHS_AT_ONCE)

    collect.collect_flights(home, months, source)
    each(FLIGHTS, partial(cleaning.build_flights, home, replace=False))
    manifests = collect.collect_weather(home, months, source, replace=False)
    each(WEATHER, partial(cleaning.build_weather, home, replace=False))
    each(ROTATIONS, partial(next(one for one in derivations.MONTHLY if one.table is ROTATIONS).build, home))
    each(ROTATIONS, lambda month: parts.update({month: joined(home, month)}))
    pyarrow.parquet.write_table(pa.concat_tables(parts.values()), out / "knockon.parquet")

    files = {station_key(path.stem.split("_")[1]): str(path) for path in source.glob(f"v2/access/{first[:4]}/*.csv")}
    stations = {airport: key for manifest in manifests.values() for airport, key in manifest.stations.items()}
    known = [
        {
            "origin": code,
            "zone": airport.time_zone,
            "offset": standard_offset_min(code, first),
            "file": files.get(stations.get(code)),
        }
        for code, airport in airports().items()
    ]
    return {"months": months, "airports": known}
