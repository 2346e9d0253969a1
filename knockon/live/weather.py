"""Make `weather` as it stood at the moment of a live forecast, from the user's files and from the warehouse."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from knockon.months import month_of
from knockon.rules import LONG_GAP_DAYS
from knockon.schema import WEATHER
from knockon.sources.containers import PassedOver
from knockon.sources.file_format import ParsedFile
from knockon.sources.folder import files_under, station_list_among, why_not_read
from knockon.sources.manifests import accepted_manifest
from knockon.sources.staging import content_hash_of, staged_id
from knockon.sources.stations import match_stations, with_same_site
from knockon.sources.tables import tables_in
from knockon.sources.weather_cleaning import clean_weather
from knockon.storage.database import create_tables, create_view, fetch_rows, set_variables, with_declared_columns
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

HISTORY = timedelta(days=LONG_GAP_DAYS + 1, hours=6)  # a gap is filled from the week before it


def load_weather(home: Home, db: DuckDBPyConnection, source: Path | None, since: datetime, as_of: datetime) -> None:
    """For cutoffs from `since` on."""
    PartitionSet.ending(home, WEATHER, month_of(as_of), 1).bind(db, "stored_weather")
    from_files = _read_files(home, db, source, since, as_of) if source else None
    create_view(db, "file_weather", from_files or with_declared_columns(WEATHER))
    set_variables(db, weather_since=since - HISTORY)
    create_tables(db, "live/weather")


def _read_files(home: Home, db: DuckDBPyConnection, source: Path, since: datetime, as_of: datetime) -> str | None:
    """A query for the clean reports in the files that have not been ingested, or None if there are none."""
    month, paths = month_of(as_of), files_under(home, source)
    ingested = {file.id for file in accepted_manifest(home, "weather", month).files}
    wanted = [path for path in paths if not why_not_read(path, [month_of(since - HISTORY), month])]
    with ThreadPoolExecutor(2) as pool:
        files = [file for found in pool.map(partial(_parse_new, home, ingested), wanted) for file in found]
    if not files:
        return None
    airports = [code for (code,) in fetch_rows(db, "live/given_airports")]
    stations = [station for file in files for station in file.stations]
    listed, overrides = station_list_among(paths), home.settings.stations
    matched = with_same_site(match_stations(airports, stations, listed, overrides, {}), stations, listed, overrides)
    days = since.date(), as_of.date()
    return clean_weather(db, [file.rows for file in files], matched, month, days) if matched else None


def _parse_new(home: Home, ingested: set[str], path: Path) -> list[ParsedFile]:
    parsed, content_hash = [], cache(partial(content_hash_of, home, path))
    for position, found in enumerate(tables_in(path)):
        if isinstance(found, PassedOver) or found.layout.format.kind != "weather":
            continue
        if not ingested or staged_id(home, found, position, content_hash()) not in ingested:
            parsed.append(found.parse(home.settings.date_order))
    return parsed
