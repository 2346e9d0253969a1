"""A manifest lists the staged files that a month's flights, or its weather, are read from.

A month has two: the one that a run last requested, and the last one that passed the checks. A request that is refused
stays, marked, so that a retry meets it again. The next source builds on the accepted one instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from knockon.sources.file_format import Kind
from knockon.sources.publishers import period_in_name
from knockon.sources.staged_files import StagedFile
from knockon.storage.files import digest, read_json, write_json
from knockon.storage.home import Home
from knockon.storage.validation import CheckError


@dataclass(frozen=True)
class ListedFile(StagedFile):
    label: str = ""  # its path below its source
    source_rank: int = 0  # how many sources have come after its own
    is_downloaded: bool = False


@dataclass(frozen=True)
class Manifest:
    files: list[ListedFile]  # the newest source's come first
    stations: dict[str, str] = field(default_factory=dict)  # each airport's station
    other_stations: dict[str, list[str]] = field(default_factory=dict)  # whose reports an airport has too
    overrides: dict[str, str] = field(default_factory=dict)  # the setting `stations` when they were matched
    standing_ids: list[str] = field(default_factory=list)  # the files that the home's default source last had
    edition: dict[str, str] = field(default_factory=dict)  # the download's ETag and Last-Modified
    is_incomplete: bool = False  # a download failed, so the month is worth another try
    is_replacement: bool = False  # the user has asked for the stored rows to go
    is_refused: bool = False

    @property
    def served(self) -> dict[str, list[str]]:
        return {airport: [key, *self.other_stations.get(airport, [])] for airport, key in self.stations.items()}

    @property
    def content_hash(self) -> str:
        return digest([(file.id, file.source_rank) for file in self.files], self.served)


def requested_manifest(home: Home, kind: Kind, month: str) -> Manifest:
    """Either manifest stands in for the other if that is lost or damaged."""
    return _read(_path(home, kind, month)) or _read(_path(home, kind, month, is_accepted=True)) or Manifest([])


def accepted_manifest(home: Home, kind: Kind, month: str) -> Manifest:
    return _read(_path(home, kind, month, is_accepted=True)) or Manifest([])


def current_manifest(home: Home, kind: Kind, month: str) -> Manifest:
    """What the month should hold. A request counts even before it is built, so two runs at once lose nothing."""
    requested = requested_manifest(home, kind, month)
    return accepted_manifest(home, kind, month) if requested.is_refused else requested


def request(home: Home, kind: Kind, month: str, manifest: Manifest) -> None:
    """The caller holds the lock of the month's table, here and below."""
    path, accepted_path = _path(home, kind, month), _path(home, kind, month, is_accepted=True)
    earlier = _read(path)
    if earlier and not earlier.is_refused and accepted_path.exists() and not _read(accepted_path):
        write_json(accepted_path, earlier)
    if manifest != (earlier or Manifest([])):
        write_json(path, manifest)


@contextmanager
def manifest_to_build(home: Home, kind: Kind, month: str, is_requested: bool) -> Iterator[Manifest]:
    manifest = requested_manifest(home, kind, month) if is_requested else accepted_manifest(home, kind, month)
    try:
        yield manifest
    except CheckError:
        if is_requested:
            request(home, kind, month, replace(manifest, is_refused=True))
        raise


def accept(home: Home, kind: Kind, month: str, manifest: Manifest, is_requested: bool) -> None:
    if is_requested:
        manifest = replace(manifest, is_replacement=False, is_refused=False)
        if manifest != accepted_manifest(home, kind, month):
            write_json(_path(home, kind, month, is_accepted=True), manifest)
        request(home, kind, month, manifest)


def manifest_months(home: Home, kind: Kind) -> list[str]:
    return sorted({path.stem for path in home.manifests.glob(f"{kind}*/[0-9]*.json")})


def _read(path: Path) -> Manifest | None:
    manifest: Manifest | None = read_json(path, Manifest)
    # Format 1 began with one flag for the whole month.
    if manifest and not all(file.label for file in manifest.files):
        is_downloaded = read_json(path).get("is_downloaded", False)
        files = [
            replace(file, label=file.name, is_downloaded=is_downloaded and bool(period_in_name(Path(file.name))))
            for file in manifest.files
        ]
        return replace(manifest, files=files)
    return manifest


def _path(home: Home, kind: Kind, month: str, is_accepted: bool = False) -> Path:
    return home.manifests / (f"{kind}-passed" if is_accepted else kind) / f"{month}.json"
