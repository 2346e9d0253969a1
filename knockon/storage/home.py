"""The folder that holds everything knockon stores."""

import os
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from knockon.errors import UserError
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
    def at(cls, path: Path | str | None = None) -> "Home":
        home = cls(Path(path or os.environ.get(HOME_VARIABLE) or "knockon-data").expanduser().resolve())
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
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def models(self) -> Path:
        return self.root / "models"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def data_folders(self) -> list[Path]:
        """The folders that no export may write into."""
        return [self.raw, self.staged, self.tables, self.models]

    @property
    def data_docs(self) -> Path:
        return self.root / "data_docs"

    @property
    def is_simulated(self) -> bool:
        return bool(self._metadata.get("is_simulated"))

    @property
    def _metadata(self) -> dict[str, int]:
        return read_json(self.root / "home.json") or {}

    def spill_folder(self) -> Path:
        """Each connection gets its own. DuckDB creates the folder only if it runs out of memory."""
        return self.root / f".spill-{uuid.uuid4().hex}"

    def lock(self, name: str) -> FileLock:
        """A lock that the system frees when its holder dies."""
        return FileLock(self.root / ".locks" / name)

    def require_data_kind(self, is_simulated: bool) -> None:
        """Record whether the home holds real or simulated data, and refuse the other kind once it holds any."""
        with self.lock("home"):
            if not self._metadata or not (self.root / "manifests").exists():
                write_json(self.root / "home.json", {"format_version": FORMAT_VERSION, "is_simulated": is_simulated})
        if self.is_simulated != is_simulated:
            held, given = ("simulated", "real") if self.is_simulated else ("real", "simulated")
            raise UserError(f"{self.root} holds {held} data, which never mixes with {given} data: give another --home")
