"""Trained models on disk, and which of them may score a day."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock

from knockon.assets.modelling.split import Split, stored_days
from knockon.assets.months import month_of
from knockon.assets.schema import FEATURES, FLIGHTS, ROTATIONS
from knockon.assets.storage.files import digest, read_json, write_json
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice

MODELS = ("default", "two_stage", "tft_dcp")


@dataclass(frozen=True)
class Version:
    home: Home
    model: str
    name: str

    @classmethod
    def trained_on(cls, home: Home, model: str, split: Split, *recipe: Any) -> "Version":
        """The name comes from the data, the settings and the code, so the same request finds its finished work."""
        first, last = month_of(split.first_day), month_of(split.validate_until)
        data = [Slice.of(home, table, first, last).digest for table in (FEATURES, FLIGHTS, ROTATIONS)]
        name = digest(data, split.first_day, split.train_until, split.validate_until, recipe)[:8]
        return cls(home, model, f"{split.validate_until}-{name}")

    @property
    def folder(self) -> Path:
        return self.home.root / "models" / self.model / self.name

    def lock(self) -> FileLock:
        return self.home.lock(f"{self.model}-{self.name}")

    @contextmanager
    def writing(self, part: str) -> Iterator[Path]:
        """A part's folder appears whole or not at all. Hold the lock."""
        draft = self.folder / f".{part}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        yield draft
        draft.rename(self.folder / part)

    @property
    def about(self) -> dict[str, Any]:
        return read_json(self.folder / "model.json") or {}

    @property
    def split(self) -> Split:
        return Split(**{name: date.fromisoformat(day) for name, day in self.about["split"].items()})

    def parts(self) -> dict[str, dict[str, Any]]:
        """What each trained part says of itself."""
        stored = {path.parent.name: read_json(path) for path in sorted(self.folder.glob("[a-z]*/*.json"))}
        return {part: content["about"] for part, content in stored.items() if "about" in content}

    def describe(self, split: Split, settings: Any) -> None:
        about = {"model": self.model, "version": self.name, "is_simulated": self.home.is_simulated}
        self._note(**about, split=asdict(split), settings=asdict(settings))

    def put_in_service(self) -> None:
        self._note(set_aside=None)
        split = self.split
        self._replace_entry({"version": self.name, "validate_until": split.validate_until, "last_day": split.last_day})

    def set_aside(self, reason: str) -> None:
        """Its files stay, and it scores nothing until it is restored."""
        self._note(set_aside=reason)
        self._replace_entry()

    def restore(self) -> None:
        """Make this the version that scores the days after its data."""
        self.put_in_service()
        for entry in _in_service(self.home, self.model):
            if entry["version"] != self.name and entry["validate_until"] >= str(self.split.validate_until):
                Version(self.home, self.model, entry["version"]).set_aside(f"{self.name} was restored")

    def _note(self, **facts: Any) -> None:
        write_json(self.folder / "model.json", self.about | facts)

    def _replace_entry(self, *entry: dict[str, Any]) -> None:
        with self.home.lock(f"{self.model}-service"):
            others = [other for other in _in_service(self.home, self.model) if other["version"] != self.name]
            write_json(_service_file(self.home, self.model), [*others, *entry])


def stored_versions(home: Home) -> list[Version]:
    return [Version(home, *path.parts[-3:-1]) for path in sorted(home.root.glob("models/*/*/model.json"))]


def versions_for(home: Home, model: str, days: list[date]) -> dict[date, Version]:
    """Only a version whose data ends before a day may score it.

    Of those, the latest that was trained in order to score that day does, or else the one with the newest data.
    """
    service, chosen = _in_service(home, model), {}
    for day in days:
        eligible = [entry for entry in reversed(service) if entry["validate_until"] < str(day)]
        meant = [entry for entry in eligible if str(day) <= entry["last_day"]]
        if eligible:
            entry = meant[0] if meant else max(eligible, key=lambda entry: entry["validate_until"])
            chosen[day] = Version(home, model, entry["version"])
    return chosen


def versions_by_days(home: Home, model: str, month: str) -> dict[Version, list[date]]:
    """The versions that score a month, each with its days."""
    days_of: dict[Version, list[date]] = {}
    for day, version in versions_for(home, model, stored_days(home, month, month)).items():
        days_of.setdefault(version, []).append(day)
    return days_of


def latest_version(home: Home, model: str) -> Version | None:
    service = _in_service(home, model)
    return Version(home, model, service[-1]["version"]) if service else None


def _service_file(home: Home, model: str) -> Path:
    return home.root / "models" / model / "in_service.json"


def _in_service(home: Home, model: str) -> list[dict[str, str]]:
    return read_json(_service_file(home, model)) or []
