"""Tell, without starting Dagster, that an ingest from a folder would find nothing to do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from knockon.assets.schema import FLIGHTS
from knockon.assets.storage.files import digest, identity, is_settled, package_digest, read_json, write_json
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice


def _identities(paths: Iterable[Path]) -> list[object]:
    return [identity(path) for path in paths]


def _request(home: Home, sources: list[Path]) -> str:
    code = package_digest()
    return digest(_identities(sources), home.settings.model_dump(), code, version("airportsdata"))


def _results(home: Home) -> str:
    patterns = ("tables/*/*.parquet", "tables/*/*.json", "manifests/*/*.json", home.warehouse.name, home.report.name)
    return digest(_identities(path for pattern in patterns for path in sorted(home.root.glob(pattern))))


def _settled_months(home: Home, request: str) -> set[str]:
    """Those ingested with the same files, settings and code, if all that was made is untouched."""
    last = read_json(home.root / "last_ingest.json") or []
    return set(last[2:]) if last[:2] == [request, _results(home)] else set()


def is_repeat(home: Home, months: Sequence[str], sources: list[Path]) -> bool:
    # With no flights at all, the request may be a mistake, which an ingest would name.
    has_flights = bool(Slice.of(home, FLIGHTS, months[0], months[-1]).partitions)
    return has_flights and _settled_months(home, _request(home, sources)).issuperset(months)


@contextmanager
def recording(home: Home, months: Sequence[str], sources: list[Path]) -> Iterator[None]:
    request, is_sure = _request(home, sources), all(map(is_settled, sources))
    earlier = _settled_months(home, request)
    yield
    if is_sure:
        write_json(home.root / "last_ingest.json", [request, _results(home), *sorted(earlier.union(months))])
