"""Tell, without starting Dagster, that an ingest from a folder would find nothing to do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from knockon.schema import FLIGHTS
from knockon.storage.files import digest, file_identity, is_settled, package_digest, read_json, write_json
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

CACHE_FILE = "last_ingest.json"  # holds a list: the hash of the inputs, that of the outputs, and then the months


def is_up_to_date(home: Home, months: Sequence[str], sources: list[Path]) -> bool:
    # With no flights at all, the request may be a mistake, and only a real ingest would say so.
    has_flights = bool(PartitionSet.of(home, FLIGHTS, months[0], months[-1]).partitions)
    return has_flights and _cached_months(home, _input_hash(home, sources)).issuperset(months)


@contextmanager
def recording(home: Home, months: Sequence[str], sources: list[Path]) -> Iterator[None]:
    """Remember the months if the ingest inside the block succeeds."""
    input_hash, can_remember = _input_hash(home, sources), all(map(is_settled, sources))
    earlier = _cached_months(home, input_hash)
    yield
    if can_remember:
        write_json(home.root / CACHE_FILE, [input_hash, _output_hash(home), *sorted(earlier.union(months))])


def _cached_months(home: Home, input_hash: str) -> set[str]:
    """The months that were ingested from the same files, settings and code, provided that no output has changed."""
    cached = read_json(home.root / CACHE_FILE, list[str]) or []
    return set(cached[2:]) if cached[:2] == [input_hash, _output_hash(home)] else set()


def _input_hash(home: Home, sources: list[Path]) -> str:
    files = [file_identity(path) for path in sources]
    return digest(files, home.settings.model_dump(), package_digest(), version("airportsdata"))


def _output_hash(home: Home) -> str:
    patterns: tuple[str, ...] = (
        "tables/*/*.parquet",
        "tables/*/*.json",
        "manifests/*/*.json",
        "checks/*.json",
        "data_docs/*.html",
    )
    patterns += ("models/*/in_service.json", home.warehouse.name, home.report.name)
    return digest([file_identity(path) for pattern in patterns for path in sorted(home.root.glob(pattern))])
