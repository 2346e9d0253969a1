"""Make `weather` and `weather_forecasts` as they stood at the moment of a live forecast.

They come from what is fetched, from the user's files, and from the warehouse, in that order of preference.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from knockon.live.fetch import fetch_weather
from knockon.months import month_of
from knockon.rules import LONG_GAP_DAYS
from knockon.schema import WEATHER, WEATHER_FORECASTS, Table
from knockon.sources.airports import airports
from knockon.sources.containers import PassedOver
from knockon.sources.file_format import Kind, ParsedFile
from knockon.sources.folder import files_under, station_list_among, why_not_read
from knockon.sources.manifests import accepted_manifest
from knockon.sources.staging import content_hash_of, staged_id
from knockon.sources.stations import match_stations, with_same_site
from knockon.sources.tables import tables_in
from knockon.sources.taf_cleaning import clean_tafs
from knockon.sources.weather_cleaning import clean_weather
from knockon.storage.database import create_tables, create_view, fetch_rows, set_variables, with_declared_columns
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

HISTORY = timedelta(days=LONG_GAP_DAYS + 1, hours=6)  # a gap is filled from the week before it


@dataclass(frozen=True)
class LiveWeather:
    home: Home
    source: Path | None = None
    is_fetched: bool = False
    notes: list[str] = field(default_factory=list)  # for the user, once it is loaded
    _files: dict[datetime, list[tuple[Kind, ParsedFile]]] = field(default_factory=dict)  # by moment

    def load(self, db: DuckDBPyConnection, since: datetime, as_of: datetime) -> None:
        """For cutoffs from `since` on."""
        home, days = self.home, (since.date(), as_of.date())
        paths = files_under(home, self.source) if self.source else []
        flown = [code for (code,) in fetch_rows(db, "live/given_airports") if code in airports()]
        if as_of not in self._files:
            fetched, failures = fetch_weather(home.settings, flown, as_of) if self.is_fetched else ([], [])
            self.notes.extend(failures)
            self._files[as_of] = fetched + self._read(paths, since, as_of)
        files = self._files[as_of]
        reports, tafs = ([file for each, file in files if each == kind] for kind in ("weather", "tafs"))

        stations = [station for file in reports for station in file.stations]
        listed, overrides = station_list_among(paths), home.settings.stations
        matched = match_stations(flown, stations, listed, overrides, {}) if stations else {}
        served = with_same_site(matched, stations, listed, overrides)
        given = clean_weather(db, [file.rows for file in reports], served, month_of(as_of), days) if served else None
        self._bind(db, WEATHER, given, as_of)
        self._bind(db, WEATHER_FORECASTS, clean_tafs(db, [file.rows for file in tafs], days) if tafs else None, as_of)
        set_variables(db, weather_since=since - HISTORY)
        create_tables(db, "live/weather", "live/weather_forecasts")

    def _bind(self, db: DuckDBPyConnection, table: Table, given: str | None, as_of: datetime) -> None:
        PartitionSet.ending(self.home, table, month_of(as_of), 1).bind(db, f"stored_{table.name}")
        create_view(db, f"file_{table.name}", given or with_declared_columns(table))

    def _read(self, paths: list[Path], since: datetime, as_of: datetime) -> list[tuple[Kind, ParsedFile]]:
        """The tables in the files that have not been ingested."""
        month = month_of(as_of)
        kinds: list[Kind] = ["weather", "tafs"] if self.home.settings.tafs else ["weather"]
        ingested = {kind: {file.id for file in accepted_manifest(self.home, kind, month).files} for kind in kinds}
        wanted = [path for path in paths if not why_not_read(path, [month_of(since - HISTORY), month])]
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(partial(self._parse_new, ingested, as_of.date()), wanted))
        if paths and not any(each is not None for each in found):
            self.notes.append(f"no file under {self.source} holds weather reports or TAFs")
        return [file for each in found for file in each or ()]

    def _parse_new(
        self, ingested: dict[Kind, set[str]], today: date, path: Path
    ) -> list[tuple[Kind, ParsedFile]] | None:
        """None if the file holds no weather at all."""
        parsed, has_weather, content_hash = [], False, cache(partial(content_hash_of, self.home, path))
        for position, found in enumerate(tables_in(path)):
            if isinstance(found, PassedOver):
                if found.is_unreadable:
                    self.notes.append(f"{found.file.name} was passed over: {found.reason}")
            elif (kind := found.layout.format.kind) in ingested:
                has_weather = True
                if not ingested[kind] or staged_id(self.home, found, position, content_hash()) not in ingested[kind]:
                    parsed.append((kind, found.parse(self.home.settings.date_order, today)))
        return parsed if has_weather else None
