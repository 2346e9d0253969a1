"""Requests to the Iowa Environmental Mesonet. It is a university's service, so they go one at a time, with a pause."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import batched
from pathlib import Path
from urllib.parse import urlencode

from knockon.sources.airports import airports
from knockon.sources.download import Downloader
from knockon.sources.file_format import Kind
from knockon.sources.publishers import validate_download
from knockon.storage.settings import Downloads

FIRST_TAF_MONTH = "1996-01"
# Report types 3 and 4 are the routine and the special ones.
SERVICES = {
    "tafs": "taf.py?fmt=csv",
    "weather": "asos.py?data=all&format=onlycomma&tz=UTC&report_type=3&report_type=4",
}


class Iem:
    def __init__(self, settings: Downloads) -> None:
        self.settings = settings
        # A retry is a request like any other, so it waits for the pause too.
        backoff = max(settings.backoff_seconds, settings.iem_pause_seconds)
        self._downloader = Downloader(settings.model_copy(update={"backoff_seconds": backoff}))
        self._next_request = 0.0

    def urls(
        self, kind: Kind, codes: Sequence[str], span: tuple[datetime, datetime], per_request: int
    ) -> Iterator[str]:
        times = [(name, f"{moment:%Y-%m-%dT%H:%MZ}") for name, moment in zip(("sts", "ets"), span, strict=True)]
        stations = sorted(filter(str.isalnum, (airports()[code].icao for code in codes)))
        for some in batched(stations, per_request, strict=False):
            arguments = urlencode([*times, *(("station", station) for station in some)], safe=":")
            yield f"{self.settings.iem_url.rstrip('/')}/{SERVICES[kind]}&{arguments}"

    def fetch(self, kind: Kind, url: str, target: Path) -> None:
        """Raises a DownloadError unless the answer is a whole table of that kind, which may have no rows."""
        self.pause()
        try:
            self._downloader.fetch_existing(url, target, lambda path: validate_download(path, kind))
        finally:
            self._next_request = time.monotonic() + self.settings.iem_pause_seconds

    def pause(self) -> None:
        time.sleep(max(0, self._next_request - time.monotonic()))
