"""A manifest lists the staged files that a month's flights, or its weather, are read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from knockon.errors import UserError
from knockon.sources.file_format import Kind
from knockon.sources.staged_files import StagedFile
from knockon.storage.files import digest, read_json, write_json
from knockon.storage.home import Home


@dataclass(frozen=True)
class Manifest:
    files: list[StagedFile] = field(default_factory=list)  # where two hold the same report, the earlier one is used
    stations: dict[str, str] = field(default_factory=dict)  # each airport's station
    is_downloaded: bool = False
    edition: dict[str, str] = field(default_factory=dict)  # the download's ETag and Last-Modified
    is_incomplete: bool = False  # a download failed, so the month is worth another try

    @property
    def content_hash(self) -> str:
        return digest([file.id for file in self.files], self.stations)


def read_manifest(home: Home, kind: Kind, month: str, last_accepted: bool = False) -> Manifest:
    """The month's current manifest, or the last one whose files passed the checks."""
    stored = read_json(_path(home, kind, month, last_accepted))
    if not stored:
        return Manifest()
    return Manifest(**stored | {"files": [StagedFile.from_json(file) for file in stored["files"]]})


def write_manifest(home: Home, kind: Kind, month: str, manifest: Manifest, last_accepted: bool = False) -> None:
    if manifest != read_manifest(home, kind, month, last_accepted):
        write_json(_path(home, kind, month, last_accepted), manifest)


@contextmanager
def rollback_on_failure(home: Home, kind: Kind, month: str) -> Iterator[Manifest]:
    """If the month's files are refused, go back to the last accepted ones. Otherwise every later run would fail too."""
    manifest = read_manifest(home, kind, month)
    try:
        yield manifest
    except UserError:
        write_manifest(home, kind, month, read_manifest(home, kind, month, last_accepted=True))
        raise
    write_manifest(home, kind, month, manifest, last_accepted=True)


def manifest_months(home: Home, kind: Kind) -> list[str]:
    return sorted(path.stem for path in (home.root / "manifests" / kind).glob("*.json"))


def _path(home: Home, kind: Kind, month: str, last_accepted: bool) -> Path:
    return home.root / "manifests" / (f"{kind}-passed" if last_accepted else kind) / f"{month}.json"
