"""Fetch files from slow and flaky servers. A file gets its final name only once it is complete and valid."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path

import requests
from filelock import FileLock

from knockon.errors import UserError
from knockon.sources.containers import MAX_FILE_BYTES
from knockon.storage.files import read_json, write_json
from knockon.storage.settings import Downloads

LONGEST_WAIT_SECONDS = 300
FAILURES_BEFORE_GIVING_UP = 6  # in a row; after that the server is taken to be down, and no more files are tried
HEADERS = {"Accept-Encoding": "identity", "User-Agent": "knockon"}  # with compression, byte ranges would not match


class Fetched(Enum):
    NEW = "new"
    UNCHANGED = "unchanged"
    ABSENT = "absent"


class DownloadError(UserError):
    pass


class _TryAgainError(Exception):
    def __init__(self, cause: str, wait_seconds: float = 0) -> None:
        super().__init__(cause)
        self.wait_seconds = wait_seconds


def edition_of(headers: Mapping[str, str]) -> dict[str, str]:
    """The response headers that tell one edition of a file from the next."""
    return {name: headers[name] for name in ("ETag", "Last-Modified") if name in headers}


def stored_edition(target: Path) -> dict[str, str]:
    return (target.exists() and read_json(_sidecar(target, "edition"))) or {}


def _sidecar(target: Path, kind: str) -> Path:
    return target.with_name(f".{target.name}.{kind}")


class Downloader:
    """Safe to share between threads."""

    def __init__(self, settings: Downloads) -> None:
        self.settings = settings
        self._failures_in_a_row = 0
        self._local = threading.local()

    def published_edition(self, url: str) -> dict[str, str] | None:
        """The published edition, or None where there is no such file. The body is not read."""
        with self._get(url, {}) as response:
            if response.status_code == 404:
                return None
            response.raise_for_status()
            return edition_of(response.headers)

    def fetch(self, url: str, target: Path, validate: Callable[[Path], None]) -> Fetched:
        target.parent.mkdir(parents=True, exist_ok=True)
        cause = "the server has failed on every recent file"
        with FileLock(_sidecar(target, "lock")):
            for attempt in range(self.settings.attempts):
                if self._failures_in_a_row >= FAILURES_BEFORE_GIVING_UP:
                    break
                try:
                    fetched = self._attempt(url, target, validate)
                except requests.HTTPError as error:
                    cause = str(error)
                    break
                except (_TryAgainError, requests.RequestException) as error:
                    cause = str(error)
                    if attempt + 1 < self.settings.attempts:
                        wait = max(self.settings.backoff_seconds * 2**attempt, getattr(error, "wait_seconds", 0))
                        time.sleep(min(wait, LONGEST_WAIT_SECONDS))
                else:
                    self._failures_in_a_row = 0
                    return fetched
        self._failures_in_a_row += 1
        raise DownloadError(f"could not download {url.partition('?')[0]}: {re.sub(r'[?]\S+', '', cause)}")

    def fetch_existing(self, url: str, target: Path, validate: Callable[[Path], None]) -> None:
        """For a service that always has an answer, so that "not found" means a wrong address."""
        if self.fetch(url, target, validate) is Fetched.ABSENT:
            raise DownloadError(f"could not download {url.partition('?')[0]}: HTTP 404")

    def _get(self, url: str, headers: dict[str, str]) -> requests.Response:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
        session: requests.Session = self._local.session
        return session.get(url, headers=HEADERS | headers, stream=True, timeout=self.settings.stall_seconds)

    def _attempt(self, url: str, target: Path, validate: Callable[[Path], None]) -> Fetched:
        stored, part = stored_edition(target), _sidecar(target, "part")
        conditions = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        headers = {conditions[name]: value for name, value in stored.items()}
        partial_edition = stored_edition(part)
        offset = part.stat().st_size if partial_edition else 0
        if offset:
            headers |= {"Range": f"bytes={offset}-", "If-Range": next(iter(partial_edition.values()))}

        with self._get(url, headers) as response:
            status, served = response.status_code, edition_of(response.headers)
            if status == 404:
                return Fetched.ABSENT
            if status == 304 or (status == 200 and stored and served == stored):
                return Fetched.UNCHANGED
            if status in (408, 429) or status >= 500:
                wait = response.headers.get("Retry-After", "")
                raise _TryAgainError(f"HTTP {status}", float(wait) if wait.isdecimal() else 0)
            continues = served == partial_edition and response.headers.get("Content-Range", "").startswith(
                f"bytes {offset}-"
            )
            if status == 416 or (status == 206 and not continues):
                part.unlink(missing_ok=True)
                raise _TryAgainError("the server could not resume the file")
            response.raise_for_status()
            if status != 206:
                part.unlink(missing_ok=True)
                write_json(_sidecar(part, "edition"), served)
            _append_body(response, part)

        try:
            validate(part)
        except UserError as error:
            part.unlink()
            raise _TryAgainError(str(error).replace(part.name, "the response")) from error
        _sidecar(target, "edition").unlink(missing_ok=True)
        part.replace(target)
        _sidecar(part, "edition").replace(_sidecar(target, "edition"))
        return Fetched.NEW


def _append_body(response: requests.Response, part: Path) -> None:
    declared = response.headers.get("Content-Length", "")
    too_large = DownloadError(f"{response.url} is over the limit of {MAX_FILE_BYTES // 2**30} GiB")
    if declared.isdecimal() and int(declared) > MAX_FILE_BYTES:
        raise too_large
    with part.open("ab") as file:
        for chunk in response.iter_content(2**14):
            file.write(chunk)
            if file.tell() > MAX_FILE_BYTES:
                part.unlink()
                raise too_large
