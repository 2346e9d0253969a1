"""Make `weather` as it stood at the moment of a live forecast, from the user's files and from the warehouse."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.months import month_of
from knockon.rules import LONG_GAP_DAYS
from knockon.schema import WEATHER
from knockon.sources.cleaning import clean_weather
from knockon.sources.delimited import SourceTable, read_rows
from knockon.sources.folder import files_under, station_list_among, tables_in
from knockon.sources.manifests import read_manifest
from knockon.sources.parsing import parse_tables
from knockon.sources.staging import staged_id
from knockon.sources.stations import match_stations
from knockon.storage.database import create_tables, create_view, fetch_rows, set_variables, with_declared_columns
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

HISTORY = timedelta(days=LONG_GAP_DAYS + 1, hours=6)  # a gap is filled from the week before it


def load_weather(home: Home, db: DuckDBPyConnection, source: Path | None, as_of: datetime) -> None:
    PartitionSet.ending(home, WEATHER, month_of(as_of), 1).bind(db, "stored_weather")
    from_files = _read_files(home, db, source, as_of) if source else None
    create_view(db, "file_weather", from_files or with_declared_columns(WEATHER))
    set_variables(db, weather_since=as_of - HISTORY)
    create_tables(db, "live/weather")


def _read_files(home: Home, db: DuckDBPyConnection, source: Path, as_of: datetime) -> str | None:
    """A query for the clean reports in the files that have not been ingested, or None if there are none."""
    month, paths = month_of(as_of), files_under(home, source)
    ingested = {file.id for file in read_manifest(home, "weather", month, last_accepted=True).files}
    tables = [
        table
        for table in tables_in(paths, "weather", [month_of(as_of - HISTORY), month])
        if staged_id(home, table) not in ingested
    ]
    if not tables:
        return None
    with ThreadPoolExecutor(2) as pool:
        files = parse_tables(home, db, tables, list(pool.map(lambda table: _recent_rows(table, as_of), tables)))
    ranked = [file.rows.append_column("file_rank", pa.repeat(rank, len(file.rows))) for rank, file in enumerate(files)]
    db.register("source_reports", pa.concat_tables(ranked))
    airports = [code for (code,) in fetch_rows(db, "live/given_airports")]
    stations = [station for file in files for station in file.stations]
    matched = match_stations(airports, stations, station_list_among(paths), home.settings.stations, {})
    return clean_weather(db, matched, month) if matched else None


def _recent_rows(table: SourceTable, as_of: datetime) -> pa.Table:
    """Where the dates are in ISO format, and so sort as text, the rest of the year is dropped before it is parsed."""
    start, end = (as_of - HISTORY).date() - timedelta(days=1), as_of.date() + timedelta(days=2)
    stamp = pc.field("stamp")
    return read_rows(table).filter(~pc.match_like(stamp, "____-__-__T%") | ((stamp >= str(start)) & (stamp < str(end))))
