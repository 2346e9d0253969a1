"""Bring some months' files into the home, from the publishers or from a folder, and write each month's manifest."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.errors import UserError
from knockon.progress import log, track
from knockon.schema import FLIGHTS
from knockon.sources import publishers
from knockon.sources.download import Downloader, stored_edition
from knockon.sources.folder import files_under, is_simulated, stage_all, station_list_among, tables_in
from knockon.sources.manifests import Manifest, read_manifest, write_manifest
from knockon.sources.staging import StagedFile
from knockon.sources.stations import match_stations
from knockon.sources.weather_downloads import WeatherDownloads, months_with_margins
from knockon.storage.database import connect, fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet


def collect_flights(home: Home, months: list[str], source: Path | None) -> dict[str, Manifest]:
    """A month that is not found keeps the files that it had."""
    paths = files_under(home, source) if source else []
    home.require_data_kind(is_simulated(source))
    if not source:
        paths = _download_flights(home, months)
    staged = stage_all(home, list(tables_in(paths, "flights", months)), months)
    for month in months:
        if files := [file for file in staged if month in file.rows_by_month]:
            edition = {} if source else stored_edition(publishers.bts_location(home, month).path)
            write_manifest(home, "flights", month, Manifest(files, is_downloaded=not source, edition=edition))
        elif source:
            log(f"{month}: no flights found under {source}")
        else:
            log(f"{month}: waiting: {publishers.why_absent(home, month)}")
    return {month: read_manifest(home, "flights", month) for month in months}


def _download_flights(home: Home, months: list[str]) -> list[Path]:
    downloader = Downloader(home.settings.downloads)
    with ThreadPoolExecutor(home.settings.downloads.connections) as pool:
        log(f"Checking BTS for {len(months)} month(s)")
        fetches = [pool.submit(publishers.fetch_flights, home, downloader, month) for month in months]
        return [path for fetch in track(fetches, "Downloading flights", len(months)) if (path := fetch.result())]


def collect_weather(home: Home, months: list[str], source: Path | None, replace: bool) -> dict[str, Manifest]:
    """New files are added to those that a month had, unless `replace` is set."""
    flown = _flown_airports(home, months)
    if source:
        paths = files_under(home, source)
        wanted = sorted({near for month in months for near in months_with_margins(month)})
        listed, failures = station_list_among(paths), 0
        staged = stage_all(home, list(tables_in(paths, "weather", wanted)), months)
    else:
        downloads = WeatherDownloads(home)
        staged = downloads.stage(flown)
        listed, failures = downloads.listed, downloads.failures

    for month in months:
        earlier = Manifest() if replace else read_manifest(home, "weather", month)
        files = [file for file in staged if file.rows_by_month.keys() & months_with_margins(month)]
        revised = {_revision_key(file) for file in files}
        files += [file for file in earlier.files if _revision_key(file) not in revised]
        stations = [station for file in files for station in file.stations if month in station.months]
        matched = match_stations(flown[month], stations, listed, home.settings.stations, earlier.stations)
        if unused := sorted({station.key for station in stations} - set(matched.values())):
            log(f"{month}: no airport uses station(s) {', '.join(unused[:10])}; assign one under [stations]")
        if matched or flown[month]:
            write_manifest(home, "weather", month, Manifest(files, matched, not source, is_incomplete=failures > 0))
    manifests = {month: read_manifest(home, "weather", month) for month in months}
    if source and not any(flown.values()) and not any(manifest.stations for manifest in manifests.values()):
        period = " to ".join(sorted({months[0], months[-1]}))
        hint = "; this is the demo's home, so give real data another --home" if home.is_simulated else ""
        raise UserError(f"no file under {source} holds flights or weather for {period}{hint}")
    return manifests


def _revision_key(file: StagedFile) -> tuple[str, ...]:
    """A weather file is a revision of an earlier one if it has the same name, year and stations."""
    return file.name, min(file.rows_by_month)[:4], *(station.key for station in file.stations)


def _flown_airports(home: Home, months: list[str]) -> dict[str, list[str]]:
    flown = {}
    with connect(home) as db:
        for month in months:
            PartitionSet.ending(home, FLIGHTS, month).bind(db)
            flown[month] = [airport for (airport,) in fetch_rows(db, "sources/flown_airports")]
    return flown
