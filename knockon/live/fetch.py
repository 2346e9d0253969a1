"""Get the latest METARs and TAFs for a live forecast. Nothing is kept, and no failure stops the forecast."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from knockon.errors import UserError
from knockon.sources.download import Downloader
from knockon.sources.file_format import Kind, ParsedFile
from knockon.sources.iem import Iem
from knockon.sources.publishers import validate_download
from knockon.sources.tables import SourceTable, tables_in
from knockon.storage.settings import Settings

# The logit offset forecasts the past day's flights again, from up to six hours before they were due.
SPAN = timedelta(hours=40)
STATIONS_PER_REQUEST = 400  # so one request serves the whole network, as IEM asks
# A planner is waiting, so a server gets less time than it does in a backfill.
MOST_PATIENCE = {"attempts": 2, "stall_seconds": 20}


def fetch_weather(
    settings: Settings, flown: list[str], as_of: datetime
) -> tuple[list[tuple[Kind, ParsedFile]], list[str]]:
    """The tables that were got, and a note on each failure.

    IEM has the past hours, and is ten minutes behind. The Aviation Weather Center has each station's newest report.
    """
    limits = {name: min(getattr(settings.downloads, name), most) for name, most in MOST_PATIENCE.items()}
    downloads = settings.downloads.model_copy(update=limits)
    iem, span = Iem(downloads), (as_of - SPAN, as_of + timedelta(minutes=1))
    wanted: dict[Kind, str] = {"weather": "the past hours' METARs"}
    if settings.tafs:
        wanted["tafs"] = "TAFs"
    requests: list[tuple[Kind, str, Callable[[Path], None]]] = [
        (kind, name, partial(iem.fetch, kind, url))
        for kind, name in wanted.items()
        for url in iem.urls(kind, flown, span, STATIONS_PER_REQUEST)
    ]
    cache_url, validate = (
        f"{downloads.awc_url.rstrip('/')}/metars.cache.csv.gz",
        partial(validate_download, kind="weather"),
    )
    requests.append(
        ("weather", "the newest METARs", partial(Downloader(downloads).fetch_existing, cache_url, validate=validate))
    )
    files, failures = [], []
    with TemporaryDirectory(prefix="knockon-") as folder:
        for number, (kind, name, fetch) in enumerate(requests):
            try:
                fetch(path := Path(folder) / str(number) / "download")
                files += [(kind, each.parse(None)) for each in tables_in(path) if isinstance(each, SourceTable)]
            except UserError as error:
                failures.append(f"{name} could not be fetched: {error}")
    return files, failures
