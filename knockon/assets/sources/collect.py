"""Bring a range of months' files into the home, from the publishers or from a folder, and list them by month."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.assets.months import shift
from knockon.assets.schema import FLIGHTS
from knockon.assets.sources import publishers
from knockon.assets.sources.delimited import Sheet, find_sheets
from knockon.assets.sources.download import Downloader, DownloadError, kept_edition
from knockon.assets.sources.folder import files_under, is_simulated, sheets_in, stage_all, station_list_among
from knockon.assets.sources.layouts import BTS, LCD
from knockon.assets.sources.manifests import Manifest, read_manifest, write_manifest
from knockon.assets.sources.staging import Staged, stage
from knockon.assets.sources.stations import Position, candidates, match, read_station_list
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.progress import say, track


def collect_flights(home: Home, months: list[str], source: Path | None) -> dict[str, Manifest]:
    """A month that is not found keeps the files that it had."""
    paths = files_under(home, source) if source else []
    home.admit(is_simulated(source))
    if not source:
        downloader = Downloader(home.settings.downloads)
        with ThreadPoolExecutor(home.settings.downloads.connections) as pool:
            say(f"Checking BTS for {len(months)} month(s)")
            fetches = [pool.submit(publishers.fetch_flights, home, downloader, month) for month in months]
            paths = [path for fetch in track(fetches, "Downloading flights", len(months)) if (path := fetch.result())]
    staged = stage_all(home, list(sheets_in(paths, BTS, months)), months)
    for month in months:
        if files := [file for file in staged if month in file.rows_by_month]:
            edition = {} if source else kept_edition(publishers.bts_location(home, month)[1])
            write_manifest(home, BTS.kind, month, Manifest(files, is_downloaded=not source, edition=edition))
        elif source:
            say(f"{month}: no flights found under {source}")
        else:
            say(f"{month}: waiting: {publishers.why_absent(home, month)}")
    return {month: read_manifest(home, BTS.kind, month) for month in months}


def collect_weather(home: Home, months: list[str], source: Path | None, replace: bool) -> dict[str, Manifest]:
    """New files are added to those that a month had, unless `replace` is set."""
    flown = _airports_flown(home, months)
    wanted = sorted({near for month in months for near in _months_read_for(month)})
    if source:
        paths = files_under(home, source)
        listed = read_station_list(station_list_among(paths))
        staged, failures = stage_all(home, list(sheets_in(paths, LCD, wanted)), months), 0
    else:
        downloads = _WeatherDownloads(home)
        staged = downloads.stage(flown)
        listed, failures = downloads.listed, downloads.failures

    for month in months:
        earlier = Manifest() if replace else read_manifest(home, LCD.kind, month)
        files = [file for file in staged if file.rows_by_month.keys() & _months_read_for(month)]
        revised = {_identity(file) for file in files}
        files += [file for file in earlier.files if _identity(file) not in revised]
        stations = [station for file in files for station in file.stations if month in station.months]
        matched = match(flown[month], stations, listed, home.settings.stations, earlier.stations)
        if unplaced := sorted({station.key for station in stations} - set(matched.values())):
            say(f"{month}: no airport uses station(s) {', '.join(unplaced[:10])}; assign one under [stations]")
        if matched or flown[month]:
            write_manifest(home, LCD.kind, month, Manifest(files, matched, not source, is_incomplete=failures > 0))
    manifests = {month: read_manifest(home, LCD.kind, month) for month in months}
    if source and not any(flown.values()) and not any(manifest.stations for manifest in manifests.values()):
        asked = " to ".join(sorted({months[0], months[-1]}))
        hint = "; this is the demo's home, so give real data another --home" if home.is_simulated else ""
        raise UserError(f"no file under {source} holds flights or weather for {asked}{hint}")
    return manifests


def _months_read_for(month: str) -> set[str]:
    """A month's weather has margins. They stop at the year's end, to spare a whole year's download for a few hours."""
    return {shift(month, -1), month, min(shift(month, 1), f"{month[:4]}-12")}


def _identity(file: Staged) -> tuple[str, ...]:
    return file.name, min(file.rows_by_month)[:4], *(station.key for station in file.stations)


def _airports_flown(home: Home, months: list[str]) -> dict[str, list[str]]:
    with connect(home) as db:

        def in_month(month: str) -> list[str]:
            Slice.trailing(home, FLIGHTS, month).bind(db)
            ends = db.execute("select distinct origin, dest from flights").fetchall()
            return sorted({airport for route in ends for airport in route})

        return {month: in_month(month) for month in months}


class _WeatherDownloads:
    """NOAA can be down for weeks, so a failure here falls back on the kept file, and never stops the flights."""

    def __init__(self, home: Home) -> None:
        self.home, self.downloader = home, Downloader(home.settings.downloads)
        self.listed: dict[str, Position] = {}
        self.failures = 0

    def stage(self, flown: dict[str, list[str]]) -> list[Staged]:
        months_of: dict[str, set[str]] = {}
        for month, airports in flown.items():
            for airport in airports if int(month[:4]) >= publishers.FIRST_LCD_YEAR else []:
                months_of.setdefault(airport, set()).add(month)
        if not months_of:
            return []
        say(f"Checking NOAA for the weather of {len(months_of)} airports")
        self.listed = read_station_list(self._fetch(publishers.station_list_file(self.home)))
        options = candidates(months_of, self.listed, self.home.settings.stations)
        staged: dict[str, Staged] = {}
        for choice in range(max(map(len, options.values()))):
            trying = {code: options[code][choice] for code in months_of if months_of[code] and options[code][choice:]}
            for code, file in self._stage_stations(trying, months_of):
                staged[file.id] = file
                months_of[code] -= file.rows_by_month.keys()
        if self.failures:
            say(f"Warning: {self.failures} weather download(s) failed; the next run tries them again")
        return list(staged.values())

    def _stage_stations(self, stations: dict[str, str], months_of: dict[str, set[str]]) -> list[tuple[str, Staged]]:
        """The files of each airport's station for these months, each with its airport."""
        wanted = [
            (code, publishers.station_year_file(self.home, station, year))
            for code, station in stations.items()
            for year in sorted({int(near[:4]) for month in months_of[code] for near in _months_read_for(month)})
        ]
        with ThreadPoolExecutor(self.home.settings.downloads.connections) as pool:
            found = track(
                pool.map(self._fetch_sheets, [path for _, path in wanted]), "Downloading weather", len(wanted)
            )
            sheets = [(code, sheet) for some, (code, _) in zip(found, wanted, strict=True) for sheet in some]
        results = stage(self.home, [sheet for _, sheet in sheets])
        for result in results:
            if isinstance(result, UserError):
                say(f"Warning: left out {result}")
        return [(code, file) for (code, _), file in zip(sheets, results, strict=True) if isinstance(file, Staged)]

    def _fetch_sheets(self, target: Path) -> list[Sheet]:
        try:
            return find_sheets(target) if self._fetch(target) else []
        except UserError as error:
            say(f"Warning: left out {error}")
            return []

    def _fetch(self, target: Path) -> Path | None:
        try:
            publishers.fetch_from_noaa(self.home, self.downloader, target)
        except DownloadError as error:
            self.failures += 1
            if self.failures <= 3:
                say(f"Warning: {error}")
        return target if target.exists() else None
