"""Bring some months' files into the home, from the publishers or from a folder, and write each month's manifest."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knockon.errors import UserError
from knockon.months import as_ranges, shift
from knockon.progress import log, track
from knockon.schema import FLIGHTS, WEATHER, WEATHER_FORECASTS
from knockon.sources import publishers
from knockon.sources.airports import airport_code, airports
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
from knockon.sources.iem import Iem
from knockon.sources.manifests import ListedFile, Manifest, current_manifest, request, requested_manifest
from knockon.sources.merging import with_source
from knockon.sources.publishers import period_in_name
from knockon.sources.staged_files import StagedFile
from knockon.sources.staging import Findings
from knockon.sources.stations import StationList, match_stations, with_same_site
from knockon.sources.summary import log_summary, name_of, reasons_text
from knockon.sources.taf_downloads import download_tafs
from knockon.sources.weather_downloads import WeatherDownloads, months_with_margins
from knockon.storage.database import connect, fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet

MOST_REFUSALS = 10


def collect_flights(home: Home, months: list[str], source: Path | None, replace: bool = False) -> dict[str, Manifest]:
    """A month that is not found keeps the files that it had, even with `replace`."""
    if source:
        require_exists(source)  # before anything is written to the home
    home.require_data_kind(is_simulated(source))
    if source:
        found = stage_folder(home, source, "flights", months)
    else:
        found = stage_files(home, _download_flights(home, months), "flights")
    staged = _usable(found, set(months), months, source)
    # Both searches of a folder come upon the files that hold no table, and this one reports them.
    passed_over = [each for each in found.passed_over if source and not _is_margin_weather(each, months)] + found.unfit
    log_summary(home, "flights", source, found.staged, passed_over, {})
    if source and not (staged or found.other_kind):
        _require_stored(home, months, source, passed_over)
    for month in months:
        files = flight_files_of(month, staged)
        with Partition(home, FLIGHTS, month).lock():
            manifest = with_source(home, "flights", month, files, _is_standing(home, source), replace and bool(files))
            if files and not source:
                manifest = dataclasses.replace(
                    manifest, edition=stored_edition(publishers.bts_location(home, month).path)
                )
            request(home, "flights", month, manifest)
        if not files:
            waiting = f"waiting: {publishers.why_absent(home, month)}"
            log(f"{month}: no flights found under {source}" if source else f"{month}: {waiting}")
    return {month: current_manifest(home, "flights", month) for month in months}


def flight_files_of[File: StagedFile](month: str, files: Sequence[File]) -> list[File]:
    return [file for file in files if month in file.rows_by_month]


def weather_files_of[File: StagedFile](month: str, files: Sequence[File]) -> list[File]:
    return [file for file in files if file.rows_by_month.keys() & months_with_margins(month)]


def _is_standing(home: Home, source: Path | None) -> bool:
    """Whether it is where the home looks by default: the publishers, or the folder in its settings."""
    default = home.default_source
    return source is None or (default is not None and source.resolve() == default.resolve())


def _download_flights(home: Home, months: list[str]) -> list[Path]:
    downloader = Downloader(home.settings.downloads)
    with ThreadPoolExecutor(home.settings.downloads.connections) as pool:
        log(f"Checking BTS for {len(months)} month(s)")
        fetches = [pool.submit(publishers.fetch_flights, home, downloader, month) for month in months]
        return [path for fetch in track(fetches, "Downloading flights", len(months)) if (path := fetch.result())]


def collect_weather(home: Home, months: list[str], source: Path | None, replace: bool = False) -> dict[str, Manifest]:
    """`replace` applies to the months that the source has reports for."""
    flown = _flown_airports(home, months)
    wanted = {near for month in months for near in months_with_margins(month)}
    if source:
        found = stage_folder(home, source, "weather", wanted)
        listed, failures = station_list_among(files_under(home, source)), 0
    else:
        downloads = WeatherDownloads(home)
        found = downloads.stage(flown)
        listed, failures = downloads.listed, downloads.failures
    staged = _usable(found, wanted, months, source)

    for month in months:
        files = weather_files_of(month, staged)
        is_replacement = replace and any(month in file.rows_by_month for file in files)
        with Partition(home, WEATHER, month).lock():
            manifest = with_source(home, "weather", month, files, _is_standing(home, source), is_replacement)
            manifest = _with_stations(home, manifest, month, flown[month], listed, is_download=not source)
            manifest = manifest if source else dataclasses.replace(manifest, is_incomplete=failures > 0)
            if manifest.stations or flown[month] or requested_manifest(home, "weather", month).stations:
                request(home, "weather", month, manifest)
    manifests = {month: current_manifest(home, "weather", month) for month in months}
    served: dict[str, list[str]] = {}
    pairs = {(airport, key) for each in manifests.values() for airport, keys in each.served.items() for key in keys}
    for airport, station in sorted(pairs):
        served.setdefault(station, []).append(airport)
    log_summary(home, "weather", source, found.staged, found.unfit, served)
    if source and not any(flown.values()) and not any(each.stations for each in manifests.values()):
        tafs = stage_folder(home, source, "tafs", wanted)
        if not (home.settings.tafs and _usable(tafs, set(months), months, source)):
            _require_stored(home, months, source, found.passed_over + found.unfit + tafs.unfit)
    return manifests


def collect_tafs(home: Home, months: list[str], source: Path | None, replace: bool = False) -> dict[str, Manifest]:
    """With the setting off, nothing is looked for, and the months keep what they have."""
    if home.settings.tafs and source:
        wanted = {near for month in months for near in _with_neighbours(month)}
        found = stage_folder(home, source, "tafs", wanted)
        staged = _usable(found, wanted, months, source)
        log_summary(home, "tafs", source, found.staged, found.unfit, {})
        for month in months:
            _request_tafs(home, month, taf_files_of(month, staged), source, replace)
    elif home.settings.tafs:
        iem = Iem(home.settings.downloads)
        for month, flown in _flown_airports(home, months).items():
            paths, is_incomplete = download_tafs(home, iem, month, flown, replace)
            found = stage_files(home, paths, "tafs")
            for refusal in found.refused:
                log(f"Warning: left out {refusal.message}")
            files = _usable(Findings(found.staged), _with_neighbours(month), [month], None)
            _request_tafs(home, month, files, None, replace and not is_incomplete, is_incomplete)
    return {month: current_manifest(home, "tafs", month) for month in months}


def taf_files_of[File: StagedFile](month: str, files: Sequence[File]) -> list[File]:
    return [file for file in files if file.rows_by_month.keys() & _with_neighbours(month)]


def _with_neighbours(month: str) -> set[str]:
    return {shift(month, -1), month, shift(month, 1)}


def _request_tafs(
    home: Home, month: str, files: list[ListedFile], source: Path | None, replace: bool, is_incomplete: bool = False
) -> None:
    is_replacement = replace and any(month in file.rows_by_month for file in files)
    with Partition(home, WEATHER_FORECASTS, month).lock():
        manifest = with_source(home, "tafs", month, files, _is_standing(home, source), is_replacement)
        request(home, "tafs", month, manifest if source else dataclasses.replace(manifest, is_incomplete=is_incomplete))


def _with_stations(
    home: Home, manifest: Manifest, month: str, flown: list[str], listed: StationList, is_download: bool
) -> Manifest:
    """Match the airports again. A station that served before goes on serving, so that its reports stay.

    Only the settings, or a better download in place of a downloaded one, take a station from its airport.
    """
    overrides, earlier = home.settings.stations, manifest.served
    stations = [station for file in manifest.files for station in file.stations if month in station.months]
    matched = match_stations(flown, stations, listed, overrides, manifest.stations)
    served = with_same_site(matched, stations, listed, overrides)
    lasting = [file for file in manifest.files if not (is_download and file.is_downloaded)]
    kept = {station.key for file in lasting for station in file.stations if month in station.months}
    chosen_by_user = {airport_code(name) for name in overrides | manifest.overrides}
    for airport in earlier.keys() - chosen_by_user:
        if keys := [*served.get(airport, []), *(key for key in earlier[airport] if key in kept)]:
            served[airport] = list(dict.fromkeys(keys))
    if unused := sorted({station.key for station in stations} - {key for keys in served.values() for key in keys}):
        log(f"{month}: no airport uses station(s) {', '.join(unused[:10])}; assign one under [stations]")
    first = {airport: keys[0] for airport, keys in served.items()}
    others = {airport: keys[1:] for airport, keys in served.items() if keys[1:]}
    return dataclasses.replace(manifest, stations=first, other_stations=others, overrides=overrides)


def _usable(found: Findings, wanted: set[str], months: list[str], source: Path | None) -> list[ListedFile]:
    """The files with rows in the wanted months. The others join the unfit ones, unless they stop the run.

    A file that cannot be parsed stops it, unless it is known to be about other months.
    """
    if refusals := [each.message for each in found.refused if not each.months or each.months & set(months)]:
        raise UserError(" | ".join(refusals[:MOST_REFUSALS]))
    found.unfit += [PassedOver(each.file, f"it is about other months, and {each.message}") for each in found.refused]
    others = [(file, staged) for file, staged in found.staged if not staged.rows_by_month.keys() & wanted]
    found.unfit += [PassedOver(file, f"its rows are of {as_ranges([*each.rows_by_month])}") for file, each in others]
    found.staged = [(file, staged) for file, staged in found.staged if staged.rows_by_month.keys() & wanted]
    listed = [
        ListedFile(**vars(staged), label=name_of(file, source), is_downloaded=not source)
        for file, staged in found.staged
    ]
    return list({file.id: file for file in listed}.values())


def _is_margin_weather(passed_over: PassedOver, months: list[str]) -> bool:
    """Whether it is NOAA's file for the year before, whose last days the search for weather will read."""
    return period_in_name(passed_over.file.path) == shift(months[0], -1)[:4] != months[0][:4]


def _require_stored(home: Home, months: list[str], source: Path, passed_over: list[PassedOver]) -> None:
    """Raise if the months have nothing, from this source or from an earlier one."""
    if any(
        current_manifest(home, "flights", each).files
        or current_manifest(home, "weather", each).stations
        or current_manifest(home, "tafs", each).files
        for each in months
    ):
        return
    hint = "; this is the demo's home, so give real data another --home" if home.is_simulated else ""
    reasons = f". Passed over {reasons_text(passed_over, source)}" if passed_over else ""
    raise UserError(f"no file under {source} holds flights or weather for {as_ranges(months)}{hint}{reasons}")


def _flown_airports(home: Home, months: list[str]) -> dict[str, list[str]]:
    flown = {}
    with connect(home) as db:
        for month in months:
            PartitionSet.ending(home, FLIGHTS, month).bind(db)
            flown[month] = [airport for (airport,) in fetch_rows(db, "sources/flown_airports") if airport in airports()]
    return flown
