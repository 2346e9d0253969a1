"""Trained models on disk, and which of them may score a day."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock

from knockon.storage.files import read_json, write_json
from knockon.storage.home import Home
from knockon.training.split import Split, stored_days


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
        draft.rename(self.folder / part)

    @property
    def metadata(self) -> dict[str, Any]:
        return read_json(self.folder / "model.json") or {}

    @property
    def split(self) -> Split:
        return Split(**{name: date.fromisoformat(day) for name, day in self.metadata["split"].items()})

    @property
    def why_set_aside(self) -> str | None:
        return self.metadata.get("set_aside")

    def training_figures(self) -> dict[str, dict[str, Any]]:
        """By part, what its JSON file holds under `about`, such as its validation AUC and its inputs' gains."""
        stored = {path.parent.name: read_json(path) for path in sorted(self.folder.glob("[a-z]*/*.json"))}
        return {part: content["about"] for part, content in stored.items() if "about" in content}

    def write_metadata(self, split: Split, settings: Any) -> None:
        self._update_metadata(
            model=self.model, version=self.name, is_simulated=self.home.is_simulated, split=split, settings=settings
        )

    def put_in_service(self) -> None:
        self._update_metadata(set_aside=None)
        split = self.split
        self._set_service_entry(
            {"version": self.name, "validate_until": split.validate_until, "last_day": split.last_day}
        )

    def set_aside(self, reason: str) -> None:
        """Its files stay, and it scores nothing until it is restored."""
        self._update_metadata(set_aside=reason)
        self._set_service_entry(None)

    def restore(self) -> None:
        """Make this the version that scores the days after its data."""
        self.put_in_service()
        for entry in _in_service(self.home, self.model):
            if entry["version"] != self.name and entry["validate_until"] >= str(self.split.validate_until):
                Version(self.home, self.model, entry["version"]).set_aside(f"{self.name} was restored")

    def scorer_of_next_day(self) -> "Version | None":
        """The version that now scores the first day after this one's data."""
        next_day = self.split.validate_until + timedelta(days=1)
        return versions_for(self.home, self.model, [next_day]).get(next_day)

    def _update_metadata(self, **changes: Any) -> None:
        write_json(self.folder / "model.json", self.metadata | changes)

    def _set_service_entry(self, entry: dict[str, Any] | None) -> None:
        with self.home.lock(f"{self.model}-service"):
            others = [other for other in _in_service(self.home, self.model) if other["version"] != self.name]
            write_json(_service_file(self.home, self.model), [*others, entry] if entry else others)


def stored_versions(home: Home) -> list[Version]:
    return [Version(home, *path.parts[-3:-1]) for path in sorted(home.models.glob("*/*/model.json"))]


def versions_for(home: Home, model: str, days: list[date]) -> dict[date, Version]:
    """Only a version whose data ends before a day may score it.

    Of those, the last one that was trained in order to score that day is chosen, or else the one with the newest data.
    """
    in_service, chosen = _in_service(home, model), {}
    for day in days:
        eligible = [entry for entry in reversed(in_service) if entry["validate_until"] < str(day)]
        trained_for_day = [entry for entry in eligible if str(day) <= entry["last_day"]]
        if eligible:
            entry = trained_for_day[0] if trained_for_day else max(eligible, key=lambda each: each["validate_until"])
            chosen[day] = Version(home, model, entry["version"])
    return chosen


def days_by_version(home: Home, model: str, month: str) -> dict[Version, list[date]]:
    """The versions that score a month, each with its days."""
    days: dict[Version, list[date]] = {}
    for day, version in versions_for(home, model, stored_days(home, month, month)).items():
        days.setdefault(version, []).append(day)
    return days


def latest_version(home: Home, model: str) -> Version | None:
    in_service = _in_service(home, model)
    return Version(home, model, in_service[-1]["version"]) if in_service else None


def _service_file(home: Home, model: str) -> Path:
    return home.models / model / "in_service.json"


def _in_service(home: Home, model: str) -> list[dict[str, str]]:
    return read_json(_service_file(home, model)) or []
