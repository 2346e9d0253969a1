"""The folder that holds everything knockon stores."""

import os
import re
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from knockon.errors import DamagedError, UserError
from knockon.storage.files import read_json, write_json
from knockon.storage.settings import Settings, load_settings

FORMAT_VERSION = 1
HOME_VARIABLE = "KNOCKON_HOME"
SIMULATED_NOTICE = "SIMULATED DATA: these figures say nothing about real flights."


@dataclass(frozen=True)
class Home:
    root: Path
    given_settings: Settings | None = field(default=None, compare=False)  # in place of those in its file

    @classmethod
    def at(cls, path: Path | str | None = None) -> Home:
        given = str(path or os.environ.get(HOME_VARIABLE) or "knockon-data")
        if scheme := re.match(r"([A-Za-z][\w+.-]+):[/\\]", given):  # a path has lost the second slash
            raise UserError(f"the home must be a folder, not a URL ({scheme[1]}://): mount the storage, or use a disk")
        home = cls(Path(given).expanduser().resolve())
        if home.root.is_file():
            raise UserError(f"{home.root} is a file; the home must be a folder")
        version = home._metadata.get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise UserError(
                f"{home.root} has format {version} and this release reads {FORMAT_VERSION}: upgrade knockon"
            )
        return home

    @cached_property
    def settings(self) -> Settings:
        return self.given_settings or load_settings(self.settings_file)

    @property
    def settings_file(self) -> Path:
        return self.root / "knockon.toml"

    @property
    def default_source(self) -> Path | None:
        return self.root / self.settings.source if self.settings.source else None

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def raw(self) -> Path:
        return self.root / "raw"

    @property
    def staged(self) -> Path:
        return self.root / "staged"

    @property
    def manifests(self) -> Path:
        return self.root / "manifests"

    @property
    def checks(self) -> Path:
        return self.root / "checks"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def backtests(self) -> Path:
        """The models of `knockon backtest`, which are never in service."""
        return self.root / "backtests"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def data_folders(self) -> list[Path]:
        """The folders that no export may write into."""
        stored = [self.raw, self.staged, self.manifests, self.tables, self.models, self.backtests, self.checks]
        return [*stored, self.root / "dagster"]

    @property
    def is_writable(self) -> bool:
        """The mode counts too, because root may write into a copy that was made read-only."""
        return os.access(self.root, os.W_OK) and bool(self.root.stat().st_mode & 0o222)

    @property
    def data_docs(self) -> Path:
        return self.root / "data_docs"

    @property
    def is_simulated(self) -> bool:
        return bool(self._metadata.get("is_simulated"))

    @property
    def _metadata(self) -> dict[str, int]:
        path = self.root / "home.json"
        if path.exists() and not read_json(path):
            raise DamagedError(
                f'{path} is damaged: write {{"format_version": 1, "is_simulated": false}} into it, '
                "or true if this is the demo's home"
            )
        return read_json(path) or {}

    def spill_folder(self) -> Path:
        """Each connection gets its own. DuckDB creates the folder only if it runs out of memory."""
        return self.root / f".spill-{uuid.uuid4().hex}"

    def lock(self, name: str) -> FileLock:
        """A lock that the system frees when its holder dies."""
        return FileLock(self.root / ".locks" / name)

    def require_data_kind(self, is_simulated: bool) -> None:
        """Record whether the home holds real or simulated data, and refuse the other kind once it holds any."""
        with self.lock("home"):
            if not self._metadata or not self.manifests.exists():
                write_json(self.root / "home.json", {"format_version": FORMAT_VERSION, "is_simulated": is_simulated})
        if self.is_simulated != is_simulated:
            held, given = ("simulated", "real") if self.is_simulated else ("real", "simulated")
            raise UserError(f"{self.root} holds {held} data, which never mixes with {given} data: give another --home")
