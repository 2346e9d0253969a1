"""Atomic writes, and the hashes that tell what has changed."""

import dataclasses
import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import TypeAdapter

SETTLED_SECONDS = 3
PACKAGE = Path(str(files("knockon")))


@contextmanager
def atomic_write(target: Path, is_read_only: bool = False) -> Iterator[Path]:
    """Yield a path beside the target, and rename it into place if the block succeeds.

    The draft always has the same name, so the next attempt removes what a killed one left behind. A lock keeps two
    writers from sharing it.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    with FileLock(target.parent / ".locks" / f"{target.name}.draft"):
        draft.unlink(missing_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:  # Windows flushes only a file that is open for writing
                os.fsync(file)
            if is_read_only:
                draft.chmod(0o444)
                if os.name == "nt" and target.exists():
                    target.chmod(0o644)  # Windows does not replace a read-only file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    with atomic_write(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(target: Path, value: Any) -> None:
    """A dataclass is written as its fields, and a date or a path as text."""
    write_text(target, json.dumps(value, default=_as_json))


def _as_json(value: object) -> object:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)


def read_json(path: Path, shape: Any = dict) -> Any:
    """The file's value as that type. None if the file is missing or damaged, so that it is made again."""
    try:
        return _adapter(shape).validate_python(json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError:
        return None


_adapter = cache(TypeAdapter)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=_as_json, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


@cache
def package_digest() -> str:
    """A hash of all of knockon's code, for results that are cheap to make again after any upgrade."""
    return digest(
        [
            file_digest(path)
            for path in sorted(PACKAGE.rglob("*"))
            if path.suffix in (".py", ".sql", ".html", ".css", ".js")
        ]
    )


def file_identity(path: Path) -> tuple[object, ...]:
    """The file's path, size and times, which change whenever its content does."""
    status = path.stat()
    return path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(path: Path) -> bool:
    """File times are coarse, so a file that was written a moment ago could change again and keep its identity."""
    return time.time() - path.stat().st_ctime > SETTLED_SECONDS


def ends_as_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4))
        return file.read() == b"PAR1"
