"""Bring some months' files into the home, from the publishers or from a folder, and write each month's manifest."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.errors import UserError
from knockon.months import as_ranges, shift
from knockon.progress import log, track
from knockon.schema import FLIGHTS
from knockon.sources import publishers
from knockon.sources.airports import airports
from knockon.sources.containers import PassedOver
from knockon.sources.download import Downloader, stored_edition
from knockon.sources.folder import (
    files_under,
    is_simulated,
    require_exists,
    stage_files,
    stage_folder,
    station_list_among,
)
from knockon.sources.manifests import Manifest, read_manifest, write_manifest
from knockon.sources.publishers import period_in_name
from knockon.sources.staged_files import StagedFile
from knockon.sources.staging import Findings
from knockon.sources.stations import match_stations
from knockon.sources.summary import log_summary, reasons_text
from knockon.sources.weather_downloads import WeatherDownloads, months_with_margins
from knockon.storage.database import connect, fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

MOST_REFUSALS = 10


def collect_flights(home: Home, months: list[str], source: Path | None) -> dict[str, Manifest]:
    """A month that is not found keeps the files that it had."""
    if source:
        require_exists(source)  # before anything is written to the home
    home.require_data_kind(is_simulated(source))
    if source:
        found = stage_folder(home, source, "flights", months)
    else:
        found = stage_files(home, _download_flights(home, months), "flights")
    staged = _usable(found, set(months), months)
    # Both searches of a folder come upon the files that hold no table, and this one reports them.
    passed_over = [each for each in found.passed_over if source and not _is_margin_weather(each, months)] + found.unfit
    log_summary(home, "flights", source, found.staged, passed_over, {})
    if source and not (staged or found.other_kind):
        _require_stored(home, months, source, passed_over)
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
    wanted = {near for month in months for near in months_with_margins(month)}
    if source:
        found = stage_folder(home, source, "weather", wanted)
        listed, failures = station_list_among(files_under(home, source)), 0
    else:
        downloads = WeatherDownloads(home)
        found = downloads.stage(flown)
        listed, failures = downloads.listed, downloads.failures
    staged = _usable(found, wanted, months)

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
    served: dict[str, list[str]] = {}
    for airport, station in sorted({pair for manifest in manifests.values() for pair in manifest.stations.items()}):
        served.setdefault(station, []).append(airport)
    log_summary(home, "weather", source, found.staged, found.unfit, served)
    if source and not any(flown.values()):
        _require_stored(home, months, source, found.passed_over + found.unfit)
    return manifests


def _usable(found: Findings, wanted: set[str], months: list[str]) -> list[StagedFile]:
    """The files with rows in the wanted months. The others join the unfit ones, unless they stop the run.

    A file that cannot be parsed stops it, unless it is known to be about other months.
    """
    if refusals := [each.message for each in found.refused if not each.months or each.months & set(months)]:
        raise UserError(" | ".join(refusals[:MOST_REFUSALS]))
    found.unfit += [PassedOver(each.file, f"it is about other months, and {each.message}") for each in found.refused]
    others = [(file, staged) for file, staged in found.staged if not staged.rows_by_month.keys() & wanted]
    found.unfit += [PassedOver(file, f"its rows are of {as_ranges([*each.rows_by_month])}") for file, each in others]
    found.staged = [(file, staged) for file, staged in found.staged if staged.rows_by_month.keys() & wanted]
    return list({staged.id: staged for _, staged in found.staged}.values())


def _is_margin_weather(passed_over: PassedOver, months: list[str]) -> bool:
    """Whether it is NOAA's file for the year before, whose last days the search for weather will read."""
    return period_in_name(passed_over.file.path) == shift(months[0], -1)[:4] != months[0][:4]


def _require_stored(home: Home, months: list[str], source: Path, passed_over: list[PassedOver]) -> None:
    """Raise if the months have nothing, from this source or from an earlier one."""
    if any(
        read_manifest(home, "flights", each).files or read_manifest(home, "weather", each).stations for each in months
    ):
        return
    hint = "; this is the demo's home, so give real data another --home" if home.is_simulated else ""
    reasons = f". Passed over {reasons_text(passed_over, source)}" if passed_over else ""
    raise UserError(f"no file under {source} holds flights or weather for {as_ranges(months)}{hint}{reasons}")


def _revision_key(file: StagedFile) -> tuple[str, ...]:
    """A weather file is a revision of an earlier one if it has the same name, year and stations."""
    return file.name, min(file.rows_by_month)[:4], *(station.key for station in file.stations)


def _flown_airports(home: Home, months: list[str]) -> dict[str, list[str]]:
    flown = {}
    with connect(home) as db:
        for month in months:
            PartitionSet.ending(home, FLIGHTS, month).bind(db)
            flown[month] = [airport for (airport,) in fetch_rows(db, "sources/flown_airports") if airport in airports()]
    return flown
