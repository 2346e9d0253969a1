"""Staged files in, a month of `flights`, `rejected_flights` or `weather` out."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.assets.anomalies import AXES, lonely_cells
from knockon.assets.checks.suites import CheckError, audit
from knockon.assets.schema import FLIGHTS, REJECTED_FLIGHTS, WEATHER
from knockon.assets.sources.airports import airports_digest, airports_table, standard_offset_min
from knockon.assets.sources.layouts import BTS, LCD
from knockon.assets.sources.manifests import on_trial
from knockon.assets.sources.spellings import interpret
from knockon.assets.storage.engine import bind_steps, connect, query, run_steps, scan
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition, Slice

SHRINK_LIMIT = 0.9
REJECT_LIMIT = 0.25


def build_flights(home: Home, month: str, replace: bool) -> bool:
    """Whether the month was rebuilt."""
    flights, rejected = Partition(home, FLIGHTS, month), Partition(home, REJECTED_FLIGHTS, month)
    with flights.lock(), on_trial(home, BTS.kind, month) as manifest:
        files = manifest.files
        recipe = digest([file.id for file in files], FLIGHTS.signature, REJECTED_FLIGHTS.signature, airports_digest())
        if not files or (flights.is_made_from(recipe) and rejected.is_made_from(recipe)):
            return False
        with connect(home, month=month) as db:
            db.register("airports", airports_table())
            load_source_rows(db, pa.concat_tables(_month_in(file.path(home), month) for file in files))
            bind_steps(db, "staging/utc_offsets", "staging/scheduled_flights")
            run_steps(db, "staging/judged_flights")
            _refuse_mostly_rejected(db, month, ", ".join(file.name for file in files))
            cells = db.sql(
                f"select {', '.join(AXES)}, count(*) as flights from judged_flights "
                "where reason is null and not is_cancelled group by all order by all"
            )
            db.register("lonely_cells", lonely_cells(cells.to_arrow_table()))
            flights.write(db, query("staging/flights"), recipe, lambda: _admit(db, flights, replace))
            rejected.write(db, query("staging/rejected_flights"), recipe)
    return True


def _month_in(path: Path, month: str) -> pa.Table:
    text = [*BTS.fields, "damaged_line", "source_file"]
    with path.open("rb") as file:
        return pyarrow.parquet.read_table(file, read_dictionary=text, filters=pc.field("month") == month)


def load_source_rows(db: DuckDBPyConnection, rows: pa.Table) -> None:
    """Make `source_rows` of staged rows, and `typed_flights` of what they mean."""
    row_id = pa.array(np.arange(rows.num_rows, dtype=np.int32))
    meanings = interpret(db, rows.select([*BTS.fields, "damaged_line"]), "staging/flight_spellings")
    db.register("source_rows", rows.append_column("row_id", row_id))
    db.register("interpreted_rows", pa.table({"row_id": row_id, "flight_date": rows["day"]} | meanings))
    bind_steps(db, "staging/typed_flights")


def build_weather(home: Home, month: str, replace: bool) -> bool:
    weather = Partition(home, WEATHER, month)
    with weather.lock(), on_trial(home, LCD.kind, month) as manifest:
        files = [file.id for file in manifest.files]
        recipe = digest(files, manifest.stations, WEATHER.signature, airports_digest())
        if weather.is_made_from(recipe) or not (manifest.stations or weather.path.exists()):
            return False
        with connect(home, month=month) as db:
            select = Slice(WEATHER, ()).select
            if manifest.stations:
                db.register("airport_stations", airport_stations(manifest.stations, month))
                staged = scan([file.path(home) for file in manifest.files], "file_index as file_rank")
                db.execute(f"create view source_reports as {staged}")
                select = query("staging/weather")
            weather.write(db, select, recipe, lambda: _admit(db, weather, replace))
    return True


def airport_stations(stations: dict[str, str], month: str) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {"airport": airport, "station": station, "utc_offset": standard_offset_min(airport, month)}
            for airport, station in stations.items()
        ]
    )


def _refuse_mostly_rejected(db: DuckDBPyConnection, month: str, files: str) -> None:
    """A few bad rows are the source's slips. Very many mean that the file is not what it seems."""
    [(total, bad, reason)] = db.execute(
        "select count(*), count(row_fault), mode(row_fault order by row_fault) from judged_flights"
    ).fetchall()
    if bad == total or bad >= max(100, REJECT_LIMIT * total):
        examples = db.execute(
            "select concat_ws(' ', s.flight_date, s.carrier, s.flight_number, s.origin, s.dest, s.sched_dep_time) "
            "from judged_flights join source_rows s using (row_id) where row_fault = ? order by all limit 3",
            [reason],
        ).fetchall()
        raise CheckError(
            f"flights {month} failed its checks: {bad:,} of {total:,} rows in {files} are unusable, mostly for: "
            f"{reason} (such as {'; '.join(row for (row,) in examples)})"
        )


def _admit(db: DuckDBPyConnection, partition: Partition, replace: bool) -> None:
    if partition.path.exists() and not replace:
        [(new, old)] = db.execute(
            f"select (select count(*) from draft), (select count(*) from ({scan([partition.path])}))"
        ).fetchall()
        if new < SHRINK_LIMIT * old:
            raise CheckError(
                f"{partition.table.name} {partition.month} would shrink from {old:,} rows to {new:,}: "
                "give the whole month, or add --replace if you mean it"
            )
    audit(db, partition)
