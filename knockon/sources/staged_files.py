"""Writing and reading staged rows. A run keeps them in memory for its next step, as far as there is room."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from knockon.errors import DamagedError
from knockon.sources.stations import Station
from knockon.sources.weather_reports import REPORTS
from knockon.storage.files import atomic_write, ends_as_parquet, file_digest, read_json, write_json
from knockon.storage.home import Home
from knockon.storage.parquet import ROW_GROUP, text_columns_in, write_parquet

MEMORY_SHARE = 0.5  # of the setting memory_limit_gb
_in_memory: dict[Path, tuple[pa.Table, int]] = {}  # each staged file's rows, and their size in bytes


@dataclass(frozen=True)
class StagedFile:
    id: str
    name: str
    rows_by_month: dict[str, int]
    stations: list[Station] = field(default_factory=list)
    format: str = ""
    notes: list[str] = field(default_factory=list)
    raw_id: str = ""  # of the table in its raw file; unlike `id`, it stays when that is parsed in another way

    def path(self, home: Home) -> Path:
        return home.staged / f"{self.id}.parquet"


def find_staged(home: Home, id: str) -> StagedFile | None:
    description, rows = home.staged / f"{id}.json", home.staged / f"{id}.parquet"
    stored: StagedFile | None = read_json(description, StagedFile)
    if not (stored and _is_intact(home, stored)):
        return None
    for path in (description, rows):
        path.touch()  # the clean-up removes only files that have not been used for a while
    return stored


def write_staged(home: Home, file: StagedFile, rows: pa.Table) -> None:
    with atomic_write(file.path(home)) as draft:
        write_parquet(rows.to_reader(ROW_GROUP), draft, filtered_by=["month"])
        write_json(file.path(home).with_suffix(".checksum"), file_digest(draft))
    write_json(file.path(home).with_suffix(".json"), file)
    _remember(home, file, rows)


def staged_flights(home: Home, file: StagedFile, month: str) -> pa.Table:
    if kept := _in_memory.get(file.path(home)):
        if len(file.rows_by_month) == 1:
            _in_memory.pop(file.path(home), None)  # no other month will ask for it
        earlier = sum(count for each, count in file.rows_by_month.items() if each < month)
        rows = kept[0].slice(earlier, file.rows_by_month[month])
    else:
        with _reading(home, file) as stream:
            rows = pyarrow.parquet.read_table(
                stream, read_dictionary=text_columns_in(stream), filters=pc.field("month") == month
            )
    return rows.drop_columns("month")


def staged_reports(home: Home, file: StagedFile, schema: pa.Schema = REPORTS) -> pa.Table:
    """Weather reports, or with their own schema the groups of TAFs."""
    if kept := _in_memory.get(file.path(home)):
        return kept[0]
    with _reading(home, file) as stream:
        rows = pyarrow.parquet.ParquetFile(stream, read_dictionary=text_columns_in(stream)).read(
            schema.names, use_threads=False
        )
    _remember(home, file, rows := rows.cast(schema))
    return rows


@contextmanager
def _reading(home: Home, file: StagedFile) -> Iterator[IO[bytes]]:
    path = file.path(home)
    if not _is_intact(home, file):
        raise DamagedError(
            f"{path}, which holds the rows of {file.name}, is lost or damaged: ingest that file again. "
            f"A copy of it is under {home.raw}, to be unpacked if knockon has gzipped it"
        )
    with path.open("rb") as stream:
        yield stream


def _is_intact(home: Home, file: StagedFile) -> bool:
    """Format 1 began without checksums, and those files can only show whether they were cut short."""
    path = file.path(home)
    if not path.exists():
        return False
    recorded = read_json(path.with_suffix(".checksum"), str)
    return bool(file_digest(path) == recorded if recorded else ends_as_parquet(path))


@contextmanager
def releasing_staged_rows() -> Iterator[None]:
    """For the step that is the last to read them."""
    try:
        yield
    finally:
        _in_memory.clear()
        pa.default_memory_pool().release_unused()


def _remember(home: Home, file: StagedFile, rows: pa.Table) -> None:
    """In a cluster the next step may run on another worker, and this one would hold the rows for good."""
    size, held = rows.get_total_buffer_size(), sum(size for _, size in list(_in_memory.values()))
    if home.settings.executor == "local" and held + size <= MEMORY_SHARE * home.settings.memory_limit_gb * 1e9:
        _in_memory[file.path(home)] = rows, size
