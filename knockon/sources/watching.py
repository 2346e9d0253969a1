"""Which months have something new, at BTS or in the source folder. Both looks end in time for a sensor's tick."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import requests
from filelock import Timeout

from knockon.months import FIRST_MONTH, as_ranges, month_range, shift, this_month
from knockon.sources.collect import flight_files_of, taf_files_of, weather_files_of
from knockon.sources.download import Downloader
from knockon.sources.file_format import Kind
from knockon.sources.folder import files_under, stage_folder
from knockon.sources.manifests import current_manifest, manifest_months
from knockon.sources.publishers import bts_location
from knockon.sources.staged_files import releasing_staged_rows
from knockon.sources.staging import Findings
from knockon.storage.files import digest, is_settled
from knockon.storage.home import Home

LOOK_SECONDS = 35.0  # Dagster gives up on a tick after 60
REQUEST_SECONDS = 15.0
OLDER_MONTHS_PER_LOOK = 6  # taken in turn, so that decades of history never make a tick slow


@dataclass
class Look:
    editions: dict[str, str] = field(default_factory=dict)  # by month that the source has, a hash of what it has
    changed: set[str] = field(default_factory=set)  # the months for which the home holds something else
    notes: list[str] = field(default_factory=list)


def recent_months(home: Home) -> list[str]:
    first = max(FIRST_MONTH, shift(this_month(), -home.settings.downloads.watch_months))
    return month_range(first, shift(this_month(), -1))


def look_at_bts(home: Home, turn: int) -> Look:
    """The newest months are asked about first, since those matter most if time runs out."""
    downloads, months = home.settings.downloads, _months_to_check(home, turn)
    downloader = Downloader(
        downloads.model_copy(update={"stall_seconds": min(downloads.stall_seconds, REQUEST_SECONDS)})
    )
    pool = ThreadPoolExecutor(downloads.connections)
    answers = {month: pool.submit(downloader.published_edition, bts_location(home, month).url) for month in months}
    answered, _ = wait(answers.values(), LOOK_SECONDS)
    pool.shutdown(wait=False, cancel_futures=True)
    look, waiting, unanswered = Look(), [], {}
    for month, answer in sorted(answers.items()):
        try:
            edition = answer.result() if answer in answered else None
        except requests.RequestException as error:
            unanswered[month] = str(error)
            continue
        if answer not in answered:
            unanswered[month] = "time ran out"
        elif edition is None:
            waiting.append(month)
        else:
            look.editions[month] = digest(edition)
            # A server that names no edition is asked again each day.
            is_new = not edition or edition != current_manifest(home, "flights", month).edition
            kinds = _weather_kinds(home)
            if is_new or any(current_manifest(home, kind, month).is_incomplete for kind in kinds):
                look.changed.add(month)
    if waiting:
        look.notes.append(f"Waiting for: {', '.join(waiting)}.")
    if unanswered:
        look.notes.append(f"BTS did not answer for {as_ranges([*unanswered])}: {unanswered[max(unanswered)]}.")
    return look


def _weather_kinds(home: Home) -> list[Kind]:
    return ["weather", "tafs"] if home.settings.tafs else ["weather"]


def _months_to_check(home: Home, turn: int) -> list[str]:
    """The recent months, and some older ones that came by download. A month of a user's own files is left alone."""
    is_downloaded = {
        month: any(file.is_downloaded for file in files)
        for month in manifest_months(home, "flights")
        if (files := current_manifest(home, "flights", month).files)
    }
    recent = recent_months(home)
    older = [month for month in reversed(is_downloaded) if is_downloaded[month] and month not in recent]
    places = range(turn * OLDER_MONTHS_PER_LOOK, (turn + 1) * OLDER_MONTHS_PER_LOOK) if older else []
    due = {older[place % len(older)] for place in places} | {each for each in recent if is_downloaded.get(each, True)}
    return sorted(due, reverse=True)


def look_in_folder(home: Home, source: Path) -> Look:
    """Only a file's rows tell its months. If reading takes too long it goes on, and a later look finds it done."""
    if not all(map(is_settled, files_under(home, source))):
        return Look(notes=[f"Files under {source} are still being written."])
    pool = ThreadPoolExecutor(1)
    reading = pool.submit(_read_folder, home, source)
    pool.shutdown(wait=False)
    with suppress(TimeoutError, Timeout):
        return reading.result(LOOK_SECONDS)
    return Look(notes=[f"Still reading the files under {source}."])


def _read_folder(home: Home, source: Path) -> Look:
    every_month = month_range(FIRST_MONTH, this_month())
    with home.lock("source-folder").acquire(blocking=False), releasing_staged_rows():
        flights, weather = (stage_folder(home, source, kind, every_month) for kind in ("flights", "weather"))
        tafs = stage_folder(home, source, "tafs", every_month) if home.settings.tafs else Findings()
    look, refused = Look(), [*flights.refused, *weather.refused, *tafs.refused]
    flight_files, weather_files, taf_files = ([file for _, file in found.staged] for found in (flights, weather, tafs))
    for month in every_month:
        flight_ids = {file.id for file in flight_files_of(month, flight_files)}
        weather_ids = {file.id for file in (*weather_files_of(month, weather_files), *taf_files_of(month, taf_files))}
        # The run of such a month fails, and so says what is wrong where people look for it.
        problems = [each.message for each in refused if month in each.months]
        stored = current_manifest(home, "flights", month)
        if flight_ids or problems or (weather_ids and stored.files):
            look.editions[month] = digest(sorted(flight_ids | weather_ids), problems)
            if problems or not flight_ids | weather_ids <= {
                *stored.standing_ids,
                *(id for kind in _weather_kinds(home) for id in current_manifest(home, kind, month).standing_ids),
            }:
                look.changed.add(month)
    look.notes += [f"Cannot be read: {each.message}." for each in refused if not each.months]
    return look
