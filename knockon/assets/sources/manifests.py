"""For each month, the staged files that its flights and its weather are read from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from knockon.assets.sources.staging import Staged
from knockon.assets.storage.files import read_json, write_text
from knockon.assets.storage.home import Home
from knockon.errors import UserError


@dataclass(frozen=True)
class Manifest:
    files: list[Staged] = field(default_factory=list)  # where two hold the same report, the earlier one wins
    stations: dict[str, str] = field(default_factory=dict)
    is_downloaded: bool = False
    edition: dict[str, str] = field(default_factory=dict)
    is_incomplete: bool = False  # a download failed, so the month is worth another try


def _path(home: Home, kind: str, month: str) -> Path:
    return home.root / "manifests" / kind / f"{month}.json"


def read_manifest(home: Home, kind: str, month: str) -> Manifest:
    stored = read_json(_path(home, kind, month))
    return (
        Manifest(**stored | {"files": [Staged.from_json(file) for file in stored["files"]]}) if stored else Manifest()
    )


def write_manifest(home: Home, kind: str, month: str, manifest: Manifest) -> None:
    if manifest != read_manifest(home, kind, month):
        write_text(_path(home, kind, month), json.dumps(manifest, default=vars))


@contextmanager
def on_trial(home: Home, kind: str, month: str) -> Iterator[Manifest]:
    """A month whose files are refused goes back to the last that passed, or every later run would fail too."""
    manifest, passed = read_manifest(home, kind, month), f"{kind}-passed"
    try:
        yield manifest
    except UserError:
        write_manifest(home, kind, month, read_manifest(home, passed, month))
        raise
    write_manifest(home, passed, month, manifest)


def manifest_months(home: Home, kind: str) -> list[str]:
    return sorted(path.stem for path in (home.root / "manifests" / kind).glob("*.json"))
