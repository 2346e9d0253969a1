"""The steps that the assets call, with their checks and stored tables, and one join over their output."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import knockon.dagster_project  # noqa: F401  (sets up the process as for any run)
from benchmarks.data_job import COLUMNS, FACTS, HORIZON_MIN, KEY, REPORT, STATUS, WEATHER_LIFE_MIN
from knockon.assets.monthly import PARALLEL_MONTHS, build_months
from knockon.features import derived_tables
from knockon.features.timelines import LatestValues
from knockon.months import first_day, month_range, shift
from knockon.schema import AIRPORT_STATUS, FLIGHTS, ROTATIONS, WEATHER
from knockon.sources import collect, source_tables
from knockon.sources.airports import airports, standard_offset_min
from knockon.sources.staged_files import releasing_staged_rows
from knockon.sources.stations import station_key
from knockon.storage.database import connect
from knockon.storage.home import Home
from knockon.storage.parquet import write_parquet
from knockon.storage.partitions import PartitionSet

STATUS_ROWS = f"""
select airport, struct_pack(since := minute_of(hour_utc), {", ".join(STATUS)}) as state from airport_status
"""
REPORT_ROWS = f"""
select airport, struct_pack(since := minute_of(observed_utc), {", ".join(REPORT.values())}, reported := observed_utc)
from weather where is_routine
"""


def joined(home: Home, month: str) -> pa.Table:
    flights = PartitionSet.ending(home, FLIGHTS, month).read(
        [*FACTS[:2], "flight_date", "is_cancelled"], first_day(month)
    )
    legs = PartitionSet.ending(home, ROTATIONS, month).read([*KEY, *FACTS[2:]], first_day(month))
    flown = flights.filter(pc.invert(flights["is_cancelled"]))
    columns = {name: rows[name] for rows in (flown, legs) for name in rows.schema.names}
    with connect(home) as db:
        PartitionSet.ending(home, WEATHER, month).bind(db)
        PartitionSet.of(home, AIRPORT_STATUS, month, shift(month, 1)).bind(db)
        status, weather = (
            LatestValues(*(column.combine_chunks() for column in db.sql(select).to_arrow_table().columns))
            for select in (STATUS_ROWS, REPORT_ROWS)
        )
    origin, due = legs["origin"].combine_chunks(), flown["sched_dep_utc"].to_numpy().astype("datetime64[m]")
    status_codes, weather_codes = (each.codes_of(origin.dictionary)[origin.indices] for each in (status, weather))
    found = status.rows_at(status_codes, due.astype(np.int32))
    columns |= {name: status.measures[name].take(found) for name in STATUS}
    cutoff = due - np.timedelta64(HORIZON_MIN, "m")
    found = weather.rows_at(weather_codes, cutoff.astype(np.int32))
    # A look-up from before an airport's first report finds another airport's last. Row 0 is empty.
    age = (cutoff - weather.measures["reported"].take(found).to_numpy(zero_copy_only=False)) / np.timedelta64(1, "m")
    found = np.where((age >= 0) & (age <= WEATHER_LIFE_MIN), found, 0)
    columns |= {name: weather.measures[name].take(found) for name in REPORT.values()}
    return pa.table({name: columns[name] for name in COLUMNS})


def run(source: Path, first: str, last: str, out: Path) -> dict:
    home, months, parts = Home.at(out / "home"), month_range(first, last), {}

    def each(table, build):
        build_months(home, table, months, build, PARALLEL_MONTHS)

    collect.collect_flights(home, months, source)
    with releasing_staged_rows():
        each(FLIGHTS, partial(source_tables.build_flights, home))
    manifests = collect.collect_weather(home, months, source)
    with releasing_staged_rows():
        each(WEATHER, partial(source_tables.build_weather, home))
    each(ROTATIONS, partial(next(one for one in derived_tables.MONTHLY if ROTATIONS in one.tables).build, home))
    each(ROTATIONS, lambda month: parts.update({month: joined(home, month)}))
    write_parquet(pa.concat_tables(parts.values()).to_reader(), out / "knockon.parquet", filtered_by=[])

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
