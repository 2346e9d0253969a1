"""Writes that a crash cannot tear, and the digests that tell what changed."""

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

SETTLED_SECONDS = 3
PACKAGE = Path(str(files("knockon")))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside the target, and rename it into place if the block succeeds.

    The draft's name is fixed, so the next attempt clears what a killed one left. The lock makes that safe.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    with FileLock(target.parent / ".locks" / f"{target.name}.draft"):
        draft.unlink(missing_ok=True)
        try:
            yield draft
            with draft.open("rb") as file:
                os.fsync(file)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=1, default=str))


def read_json(path: Path) -> Any:
    """The file's value, or None where there is no file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def identity(path: Path) -> tuple[object, ...]:
    """What the system knows of a file, which changes whenever the file does."""
    facts = path.stat()
    return path.absolute(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino


def is_settled(path: Path) -> bool:
    """Clocks are coarse: a file that was written a moment ago could change again under the same identity."""
    return time.time() - path.stat().st_ctime > SETTLED_SECONDS


@cache
def package_digest() -> str:
    """A digest of all the code, for results that are cheap to make again after any upgrade."""
    return digest([file_digest(path) for path in sorted(PACKAGE.rglob("*")) if path.suffix in (".py", ".sql", ".html")])
