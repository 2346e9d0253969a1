"""The folder that holds everything knockon stores."""

import os
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from knockon.assets.settings import Settings, load_settings
from knockon.assets.storage.files import read_json, write_json
from knockon.errors import UserError

FORMAT_VERSION = 1
HOME_VARIABLE = "KNOCKON_HOME"
SIMULATED_NOTICE = "SIMULATED DATA: these figures say nothing about real flights."


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, path: Path | str | None = None) -> "Home":
        home = cls(Path(path or os.environ.get(HOME_VARIABLE) or "knockon-data").expanduser().resolve())
        if home.root.is_file():
            raise UserError(f"{home.root} is a file; the home must be a folder")
        version = home._about.get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise UserError(
                f"{home.root} has format {version} and this release reads {FORMAT_VERSION}: upgrade knockon"
            )
        return home

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @property
    def settings_file(self) -> Path:
        return self.root / "knockon.toml"

    @property
    def default_source(self) -> Path | None:
        return self.settings.source and self.root / self.settings.source

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def raw(self) -> Path:
        return self.root / "raw"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def stores(self) -> list[Path]:
        """The folders that no export may write into."""
        return [self.root / name for name in ("raw", "staged", "tables", "models")]

    @property
    def data_docs(self) -> Path:
        return self.root / "data_docs"

    @property
    def is_simulated(self) -> bool:
        return bool(self._about.get("is_simulated"))

    @property
    def _about(self) -> dict[str, int]:
        return read_json(self.root / "home.json") or {}

    def spill_folder(self) -> Path:
        """A name of its own for each connection. DuckDB makes the folder only if it runs out of memory."""
        return self.root / f".spill-{uuid.uuid4().hex}"

    def lock(self, name: str) -> FileLock:
        """A lock that the system frees when its holder dies."""
        return FileLock(self.root / ".locks" / name)

    def admit(self, is_simulated: bool) -> None:
        """Record the kind of data, and refuse the other kind once any has been taken in."""
        with self.lock("home"):
            if not self._about or not (self.root / "manifests").exists():
                write_json(self.root / "home.json", {"format_version": FORMAT_VERSION, "is_simulated": is_simulated})
        if self.is_simulated != is_simulated:
            held, given = ("simulated", "real") if self.is_simulated else ("real", "simulated")
            raise UserError(f"{self.root} holds {held} data, which never mixes with {given} data: give another --home")
