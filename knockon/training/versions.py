"""Trained models on disk, and which of them may score a day."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock

from knockon.errors import DamagedError, UserError
from knockon.months import month_of
from knockon.storage.files import file_digest, read_json, write_json
from knockon.storage.home import Home
from knockon.training.split import Split, data_end, stored_days

CHECKSUMS = ".checksums.json"  # in each part's folder; format 1 began without it


@dataclass(frozen=True)
class _Metadata:
    split: Split
    earliest_cutoff: datetime | None = None


@dataclass(frozen=True)
class _ServiceEntry:
    version: str
    validate_until: date


@dataclass(frozen=True)
class Version:
    home: Home
    model: str
    name: str

    @property
    def folder(self) -> Path:
        return self.home.models / self.model / self.name

    @property
    def checkpoint(self) -> Path:
        """Where a step may keep its progress, to resume from after being killed. It is removed when training ends."""
        return self.folder / "checkpoint.npz"

    def lock(self) -> FileLock:
        return self.home.lock(f"{self.model}-{self.name}")

    def has_part(self, part: str) -> bool:
        return (self.folder / part).exists()

    @contextmanager
    def writing(self, part: str) -> Iterator[Path]:
        """A part's folder appears whole or not at all. The caller must hold the lock."""
        draft = self.folder / f".{part}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        yield draft
        (draft / CHECKSUMS).write_text(json.dumps({path.name: file_digest(path) for path in draft.iterdir()}))
        draft.rename(self.folder / part)

    @property
    def checksums(self) -> list[dict[str, str]]:
        return [read_json(path) for path in sorted(self.folder.glob(f"[a-z]*/{CHECKSUMS}"))]

    def damaged_files(self, part: str) -> list[Path]:
        folder = self.folder / part
        recorded = {folder / name: checksum for name, checksum in (read_json(folder / CHECKSUMS) or {}).items()}
        return [path for path, checksum in recorded.items() if not path.exists() or file_digest(path) != checksum]

    @contextmanager
    def reading(self, part: str) -> Iterator[Path]:
        """Around the loading of a part's files. Each library has its own errors for a file that it cannot read."""
        if damaged := self.damaged_files(part):
            raise self._damaged(damaged[0])
        try:
            yield self.folder / part
        except UserError, ImportError, MemoryError, PermissionError:
            raise
        except Exception as error:
            raise self._damaged(self.folder / part) from error

    def _damaged(self, path: Path) -> DamagedError:
        command = "knockon run"
        if split := self._stored_split:
            command += f" {month_of(split.first_day)} {month_of(split.last_day)} --models {self.model}"
            command += f" --train-until {split.train_until} --validate-until {split.validate_until}"
        return DamagedError(f"{path} is lost or damaged: `{command}` trains the model again")

    @property
    def metadata(self) -> dict[str, Any]:
        return read_json(self.folder / "model.json") or {}

    @property
    def split(self) -> Split:
        if (split := self._stored_split) is None:
            raise self._damaged(self.folder / "model.json")
        return split

    @property
    def _stored_split(self) -> Split | None:
        stored: _Metadata | None = read_json(self.folder / "model.json", _Metadata)
        return stored.split if stored else None

    @property
    def earliest_cutoff(self) -> datetime:
        """It gives no forecast for an earlier cutoff, since it has learned from what came after."""
        stored: _Metadata | None = read_json(self.folder / "model.json", _Metadata)
        # A version that records none learned all of its last day's outcomes, up to the end of the night's flights.
        return (stored and stored.earliest_cutoff) or data_end(self.split.validate_until) + timedelta(hours=8)

    def require_intact(self) -> None:
        damaged = [file for part in sorted(self.folder.glob("[a-z]*/")) for file in self.damaged_files(part.name)]
        if damaged or not self._stored_split:
            raise self._damaged(damaged[0] if damaged else self.folder / "model.json")

    @property
    def why_set_aside(self) -> str | None:
        return self.metadata.get("set_aside")

    def training_figures(self) -> dict[str, dict[str, Any]]:
        """By part, what its JSON file holds under `about`, such as its validation AUC and its inputs' gains."""
        figures = {}
        for path in sorted(self.folder.glob("[a-z]*/[a-z]*.json")):
            with self.reading(path.parent.name):
                if about := json.loads(path.read_bytes()).get("about"):
                    figures[path.parent.name] = about
        return figures

    def write_metadata(self, split: Split, settings: Any, earliest_cutoff: datetime) -> None:
        labels = {"model": self.model, "version": self.name, "is_simulated": self.home.is_simulated}
        self._update_metadata(**labels, split=split, settings=settings, earliest_cutoff=earliest_cutoff)

    def put_in_service(self) -> None:
        self._update_metadata(set_aside=None)
        self._set_service_entry(_ServiceEntry(self.name, self.split.validate_until))

    def set_aside(self, reason: str) -> None:
        """Its files stay, and it scores nothing until it is restored."""
        self._update_metadata(set_aside=reason)
        self._set_service_entry(None)

    def restore(self) -> None:
        """Make this the version that scores the days after its data."""
        self.put_in_service()
        for entry in _in_service(self.home, self.model):
            if entry.version != self.name and entry.validate_until >= self.split.validate_until:
                Version(self.home, self.model, entry.version).set_aside(f"{self.name} was restored")

    def scorer_of_next_day(self) -> Version | None:
        """The version that now scores the first day after this one's data."""
        next_day = self.split.validate_until + timedelta(days=1)
        return versions_for(self.home, self.model, [next_day]).get(next_day)

    def last_day_in_service(self) -> date | None:
        """The last day that it scores before a version with newer data takes over. None if there is no such version."""
        ends = [entry.validate_until for entry in _in_service(self.home, self.model)]
        return min((end for end in ends if end > self.split.validate_until), default=None)

    def _update_metadata(self, **changes: Any) -> None:
        write_json(self.folder / "model.json", self.metadata | changes)

    def _set_service_entry(self, entry: _ServiceEntry | None) -> None:
        with self.home.lock(f"{self.model}-service"):
            others = [other for other in _in_service(self.home, self.model) if other.version != self.name]
            write_json(_service_file(self.home, self.model), [*others, entry] if entry else others)


def stored_versions(home: Home) -> list[Version]:
    return [Version(home, *path.parts[-3:-1]) for path in sorted(home.models.glob("*/*/model.json"))]


def versions_for(home: Home, model: str, days: list[date]) -> dict[date, Version]:
    """Only a version whose data ends before a day may score it.

    Of those, the one with the newest data is chosen, so the order in which they were trained does not matter. If two
    end on the same day, it is the one that was put in service last.
    """
    newest_first = sorted(_in_service(home, model), key=lambda entry: entry.validate_until)[::-1]
    eligible = {day: next((entry for entry in newest_first if entry.validate_until < day), None) for day in days}
    return {day: Version(home, model, entry.version) for day, entry in eligible.items() if entry}


def days_by_version(home: Home, model: str, month: str) -> dict[Version, list[date]]:
    """The versions that score a month, each with its days."""
    days: dict[Version, list[date]] = {}
    for day, version in versions_for(home, model, stored_days(home, month, month)).items():
        days.setdefault(version, []).append(day)
    return days


def versions_in_service(home: Home, model: str) -> list[Version]:
    """Those that score some day."""
    first_days = [entry.validate_until + timedelta(days=1) for entry in _in_service(home, model)]
    return list(dict.fromkeys(versions_for(home, model, sorted(first_days)).values()))


def latest_version(home: Home, model: str) -> Version | None:
    return versions_for(home, model, [date.max]).get(date.max)


def _service_file(home: Home, model: str) -> Path:
    return home.models / model / "in_service.json"


def _in_service(home: Home, model: str) -> list[_ServiceEntry]:
    """If the list is lost or damaged, each version's own metadata tells whether it was set aside."""
    entries: list[_ServiceEntry] | None = read_json(_service_file(home, model), list[_ServiceEntry])
    if entries is not None:
        return entries
    judged = [each for each in stored_versions(home) if each.model == model and "set_aside" in each.metadata]
    judged.sort(key=lambda version: (version.folder / "model.json").stat().st_mtime_ns)
    return [_ServiceEntry(each.name, each.split.validate_until) for each in judged if not each.why_set_aside]
