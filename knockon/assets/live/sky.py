"""Fill `weather` with the reports up to a moment: from the user's files, and from the warehouse."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.cleaning import airport_stations
from knockon.assets.months import month_of, shift
from knockon.assets.schema import WEATHER
from knockon.assets.sources.airports import airports
from knockon.assets.sources.delimited import Sheet, read_rows
from knockon.assets.sources.folder import files_under, sheets_in, station_list_among
from knockon.assets.sources.layouts import LCD
from knockon.assets.sources.manifests import read_manifest
from knockon.assets.sources.parsing import parse_weather
from knockon.assets.sources.staging import staged_id
from knockon.assets.sources.stations import match, read_station_list
from knockon.assets.storage.engine import query, typed
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice

HISTORY = timedelta(days=8, hours=6)  # gaps are filled from the week before


def load_weather(home: Home, db: DuckDBPyConnection, source: Path | None, as_of: datetime) -> None:
    month = month_of(as_of)
    reports = f"select *, 1 as rank from ({Slice.of(home, WEATHER, shift(month, -1), month).select})"
    if source and _read_files(home, db, source, as_of):
        reports += f" union all by name select {typed(WEATHER)}, 0 as rank from ({query('staging/weather')})"
    db.execute(
        f"create table weather as select * exclude (rank) from ({reports}) where observed_utc between ? and ? "
        "qualify row_number() over (partition by airport, observed_utc order by rank, is_margin) = 1",
        [as_of - HISTORY, as_of],
    )


def _read_files(home: Home, db: DuckDBPyConnection, source: Path, as_of: datetime) -> bool:
    """Fill `source_reports` and `airport_stations`. Whether there is anything that the warehouse lacks."""
    month, paths = month_of(as_of), files_under(home, source)
    ingested = {file.id for file in read_manifest(home, f"{LCD.kind}-passed", month).files}
    sheets = [
        sheet
        for sheet in sheets_in(paths, LCD, [month_of(as_of - HISTORY), month])
        if staged_id(home, sheet) not in ingested
    ]
    if not sheets:
        return False
    with ThreadPoolExecutor(2) as pool:
        reports, found = parse_weather(home, db, sheets, list(pool.map(lambda sheet: _near(sheet, as_of), sheets)))
    db.register("source_reports", reports.rename_columns({"file": "file_rank"}))
    stations = [station for some in found for station in some]
    ends = db.execute("select distinct unnest([origin, dest]) from file_flights").fetchall()
    flown = [code for (code,) in ends if code in airports()]
    matched = match(flown, stations, read_station_list(station_list_among(paths)), home.settings.stations, {})
    if matched:
        db.register("airport_stations", airport_stations(matched, month))
    return bool(matched)


def _near(sheet: Sheet, as_of: datetime) -> pa.Table:
    """Leave out the rest of a year early, where the dates are spelled so that they sort."""
    stamp, (start, end) = (
        pc.field("stamp"),
        (str((as_of + step).date()) for step in (-HISTORY - timedelta(1), timedelta(2))),
    )
    return read_rows(sheet).filter(~pc.match_like(stamp, "____-__-__T%") | ((stamp >= start) & (stamp < end)))
