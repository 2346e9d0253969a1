"""Download a month's TAFs from IEM's archive. A failure never stops the month, which goes on without them."""

from datetime import UTC, datetime
from pathlib import Path

from knockon.months import first_day, last_day
from knockon.progress import log, track
from knockon.sources.download import DownloadError
from knockon.sources.iem import FIRST_TAF_MONTH, Iem
from knockon.sources.taf_cleaning import issue_span
from knockon.storage.files import digest
from knockon.storage.home import Home

STATIONS_PER_REQUEST = 25  # a month of these is about 8 MB


def download_tafs(home: Home, iem: Iem, month: str, flown: list[str], again: bool) -> tuple[list[Path], bool]:
    """Returns the files, and whether any is missing. An issued TAF never changes, so a request is made only once."""
    start, end = issue_span(first_day(month), last_day(month))
    now = datetime.now(UTC).replace(tzinfo=None, minute=0, second=0, microsecond=0)
    urls = iem.urls("tafs", flown if month >= FIRST_TAF_MONTH else [], (start, min(end, now)), STATIONS_PER_REQUEST)
    targets = {url: home.raw / "taf" / f"TAF_{month}_{digest(url.partition('?')[2])[:8]}.csv" for url in urls}
    failures = []
    with home.lock("iem"):  # other runs in this home wait their turn
        wanted = [url for url, target in targets.items() if again or not target.exists()]
        for url in track(wanted, f"Downloading the TAFs of {month}", len(wanted)):
            try:
                iem.fetch("tafs", url, targets[url])
            except DownloadError as error:
                failures.append(error)
        iem.pause()
    if failures:
        log(f"Warning: {month} goes on without some TAFs, which the next run tries again: {failures[0]}")
    return [target for target in targets.values() if target.exists()], bool(failures)
