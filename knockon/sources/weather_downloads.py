"""Download the station-years that some months' airports need.

NOAA can be down for weeks. A failure here therefore falls back on the file from an earlier run, and never stops the
flights from loading.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.errors import UserError
from knockon.months import shift
from knockon.progress import log, track
from knockon.sources import publishers
from knockon.sources.delimited import SourceTable, find_tables
from knockon.sources.download import Downloader, DownloadError
from knockon.sources.staging import StagedFile, stage
from knockon.sources.stations import StationList, candidate_stations, read_station_list
from knockon.storage.home import Home

MOST_WARNINGS = 3


def months_with_margins(month: str) -> set[str]:
    """A month's weather reaches into both its neighbours, except that a few hours are not worth next year's file."""
    return {shift(month, -1), month, min(shift(month, 1), f"{month[:4]}-12")}


class WeatherDownloads:
    def __init__(self, home: Home) -> None:
        self.home, self.downloader = home, Downloader(home.settings.downloads)
        self.listed = StationList({})
        self.failures = 0

    def stage(self, airports_by_month: dict[str, list[str]]) -> list[StagedFile]:
        """Try each airport's best station, then its next for the months that are still missing, and so on."""
        missing_months: dict[str, set[str]] = {}
        for month, airports in airports_by_month.items():
            if int(month[:4]) >= publishers.FIRST_LCD_YEAR:
                for airport in airports:
                    missing_months.setdefault(airport, set()).add(month)
        if not missing_months:
            return []
        log(f"Checking NOAA for the weather of {len(missing_months)} airports")
        self.listed = read_station_list(self._fetch(publishers.station_list_file(self.home)))
        candidates = candidate_stations(missing_months, self.listed, self.home.settings.stations)
        staged: dict[str, StagedFile] = {}
        for rank in range(max(map(len, candidates.values()))):
            stations = {airport: ids[rank] for airport, ids in candidates.items() if rank < len(ids)}
            for airport, file in self._stage_stations(stations, missing_months):
                staged[file.id] = file
                missing_months[airport] -= file.rows_by_month.keys()
        if self.failures:
            log(f"Warning: {self.failures} weather download(s) failed; the next run tries them again")
        return list(staged.values())

    def _stage_stations(self, stations: dict[str, str], months: dict[str, set[str]]) -> list[tuple[str, StagedFile]]:
        """The files of each airport's station for that airport's months, each with its airport."""
        wanted = [
            (airport, publishers.station_year_file(self.home, station, year))
            for airport, station in stations.items()
            for year in sorted({int(near[:4]) for month in months[airport] for near in months_with_margins(month)})
        ]
        with ThreadPoolExecutor(self.home.settings.downloads.connections) as pool:
            fetched = track(
                pool.map(self._fetch_tables, [path for _, path in wanted]), "Downloading weather", len(wanted)
            )
            tables = [(airport, table) for found, (airport, _) in zip(fetched, wanted, strict=True) for table in found]
        staged = []
        for (airport, _), result in zip(tables, stage(self.home, [table for _, table in tables]), strict=True):
            if isinstance(result, StagedFile):
                staged.append((airport, result))
            else:
                log(f"Warning: left out {result}")
        return staged

    def _fetch_tables(self, target: Path) -> list[SourceTable]:
        try:
            return find_tables(target) if self._fetch(target) else []
        except UserError as error:
            log(f"Warning: left out {error}")
            return []

    def _fetch(self, target: Path) -> Path | None:
        try:
            publishers.fetch_from_noaa(self.home, self.downloader, target)
        except DownloadError as error:
            self.failures += 1
            if self.failures <= MOST_WARNINGS:
                log(f"Warning: {error}")
        return target if target.exists() else None
