"""The steps that the assets call, with their checks and stored tables, and one join over their output."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

import knockon.dagster_project  # noqa: F401  (sets up the process as for any run)
from benchmarks.data_job import COLUMNS, HORIZON_MIN, REPORT, WEATHER_LIFE_MIN
from knockon.assets.monthly import PARALLEL_MONTHS, build_months
from knockon.features import derived_tables
from knockon.features.timelines import LatestValues
from knockon.months import month_range, shift
from knockon.schema import AIRPORT_STATUS, FLIGHTS, ROTATIONS, WEATHER
from knockon.sources import collect, source_tables
from knockon.sources.airports import airports, standard_offset_min
from knockon.sources.stations import station_key
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

LEGS = f"""
select legs.*, status.* exclude (airport), hash(origin) as airport_key,
    minute_of(sched_dep_utc) - {HORIZON_MIN} as cutoff
from (from rotations positional join (select sched_dep_utc, dep_delay_min from flights where not is_cancelled)) as legs
left join airport_status as status on origin = status.airport and date_trunc('hour', sched_dep_utc) = hour_utc
"""
REPORTS = f"""
with routine as (
    select hash(airport) as airport_key, minute_of(observed_utc) as since, {", ".join(REPORT.values())}
    from weather where is_routine
)
select airport_key, struct_pack(since, {", ".join(REPORT.values())}) as state from (
    from routine
    union all by name
    select airport_key, since + {WEATHER_LIFE_MIN + 1} as since from routine
    qualify coalesce(lead(routine.since) over (partition by airport_key order by routine.since) - routine.since
        > {WEATHER_LIFE_MIN + 1}, true)
)
"""


def joined(home: Home, month: str) -> pa.Table:
    with connect(home) as db:
        for table in (FLIGHTS, ROTATIONS, WEATHER):
            PartitionSet.ending(home, table, month).bind(db)
        PartitionSet.of(home, AIRPORT_STATUS, month, shift(month, 1)).bind(db)
        legs, reports = (db.sql(select).to_arrow_table() for select in (LEGS, REPORTS))
    weather = LatestValues(*(column.combine_chunks() for column in reports.columns))
    found = weather.rows_at(weather.codes_of(legs["airport_key"].combine_chunks()), np.asarray(legs["cutoff"]))
    return pa.table(
        {name: weather.measures[name].take(found) if name in weather.measures else legs[name] for name in COLUMNS}
    )


def run(source: Path, first: str, last: str, out: Path) -> dict:
    home, months, parts = Home.at(out / "home"), month_range(first, last), {}

    def each(table, build):
        build_months(home, table, months, build, PARALLEL_MONTHS)

    collect.collect_flights(home, months, source)
    each(FLIGHTS, partial(source_tables.build_flights, home, replace=False))
    manifests = collect.collect_weather(home, months, source, replace=False)
    each(WEATHER, partial(source_tables.build_weather, home, replace=False))
    each(ROTATIONS, partial(next(one for one in derived_tables.MONTHLY if ROTATIONS in one.tables).build, home))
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
