"""Tell, without starting Dagster, that an ingest from a folder would find nothing to do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from knockon.assets.storage.files import code_digest, digest, identity, is_settled, read_json, write_json
from knockon.assets.storage.home import Home


def _identities(paths: Iterable[Path]) -> list[object]:
    return [identity(path) for path in paths]


def _request(home: Home, months: Sequence[str], sources: list[Path]) -> str:
    code = code_digest("assets/**/*.py", "assets/**/*.html", "sql/**/*.sql")
    return digest(months, _identities(sources), home.settings.model_dump(), code, version("airportsdata"))


def _results(home: Home) -> str:
    patterns = ("tables/*/*.parquet", "tables/*/*.json", "manifests/*/*.json", home.warehouse.name, home.report.name)
    return digest(_identities(path for pattern in patterns for path in sorted(home.root.glob(pattern))))


def is_repeat(home: Home, months: Sequence[str], sources: list[Path]) -> bool:
    """Whether the last ingest had the same files, settings and code, and all that it made is untouched."""
    return bool(read_json(home.root / "last_ingest.json") == [_request(home, months, sources), _results(home)])


@contextmanager
def recording(home: Home, months: Sequence[str], sources: list[Path]) -> Iterator[None]:
    request, is_sure = _request(home, months, sources), all(map(is_settled, sources))
    yield
    if is_sure:
        write_json(home.root / "last_ingest.json", [request, _results(home)])
