"""Parse each raw file once, into a Parquet file that is named after the raw file's content."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.progress import track
from knockon.sources.delimited import SourceTable, read_rows
from knockon.sources.file_format import ParsedFile
from knockon.sources.parsing import parse_tables
from knockon.sources.stations import Station
from knockon.storage.database import connection_per_thread
from knockon.storage.files import (
    atomic_write,
    digest,
    file_digest,
    file_identity,
    is_settled,
    read_json,
    write_json,
)
from knockon.storage.home import Home
from knockon.storage.parquet import ROW_GROUP, write_parquet

BATCH_BYTES = 2**26
THREADS = 3  # two keep the cores busy while one waits for the disk


@dataclass(frozen=True)
class StagedFile:
    id: str
    name: str
    rows_by_month: dict[str, int]
    stations: list[Station] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "StagedFile":
        stations = [Station(**station) for station in stored["stations"]]
        return cls(stored["id"], stored["name"], stored["rows_by_month"], stations)

    def path(self, home: Home) -> Path:
        return home.staged / f"{self.id}.parquet"


def staged_id(home: Home, table: SourceTable, content_hash: str = "") -> str:
    """A hash of everything that decides what the table is parsed into."""
    file, format = table.file, table.format
    content_hash = content_hash or _content_hash(home, file.path)
    return digest(content_hash, file.name, file.member, home.settings.date_order, format.name, format.code_version)


def _content_hash(home: Home, path: Path, remember: bool = False) -> str:
    """A year of weather is 2 GB, so a file is hashed again only if its size or its times have changed."""
    cached, can_remember = home.staged / f"{digest(file_identity(path))}.seen", is_settled(path)
    if remembered := read_json(cached):
        return str(remembered["content"])
    content_hash = file_digest(path)
    if remember and can_remember:
        write_json(cached, {"content": content_hash})
    return content_hash


def stage(home: Home, tables: Sequence[SourceTable]) -> list[StagedFile | UserError]:
    """For each table, its staged file or the reason why it could not be parsed."""
    with connection_per_thread(home) as connection, ThreadPoolExecutor(THREADS) as pool:

        def attempt(batch: list[SourceTable]) -> list[StagedFile | UserError]:
            try:
                return [*_stage_batch(home, connection, batch)]
            except UserError as error:
                if len(batch) == 1:
                    return [error]
                # Each file is tried again alone, to find out which ones are at fault.
                return [result for table in batch for result in attempt([table])]

        results = (result for batch in pool.map(attempt, _batches(tables)) for result in batch)
        return list(track(results, "Reading files", len(tables)))


def _batches(tables: Sequence[SourceTable]) -> Iterator[list[SourceTable]]:
    batch: list[SourceTable] = []
    for table in tables:
        if batch and not _can_join(batch, table):
            yield batch
            batch = []
        batch.append(table)
    if batch:
        yield batch


def _can_join(batch: list[SourceTable], table: SourceTable) -> bool:
    size = sum(each.file.size for each in (*batch, table))
    return table.format.is_parsed_in_batches and table.format is batch[0].format and size <= BATCH_BYTES


def _stage_batch(
    home: Home, connection: Callable[[], DuckDBPyConnection], tables: list[SourceTable]
) -> list[StagedFile]:
    hashes = {table.file.path: _content_hash(home, table.file.path, remember=True) for table in tables}
    ids = [staged_id(home, table, hashes[table.file.path]) for table in tables]
    staged = {id: found for id in ids if (found := _find_staged(home, id))}
    new = {id: table for id, table in zip(ids, tables, strict=True) if id not in staged}
    for table in new.values():
        table.format.check_header(table.header, table.file.name)
    if new:
        results = parse_tables(home, connection(), list(new.values()), [read_rows(table) for table in new.values()])
        for (id, table), parsed in zip(new.items(), results, strict=True):
            _keep_raw_copy(home, table.file.path, hashes[table.file.path])
            staged[id] = _write_staged(home, id, table.file.name, parsed)
    return [staged[id] for id in ids]


def _find_staged(home: Home, id: str) -> StagedFile | None:
    description, rows = home.staged / f"{id}.json", home.staged / f"{id}.parquet"
    stored = read_json(description)
    if not (stored and rows.exists()):
        return None
    for path in (description, rows):
        path.touch()  # the clean-up removes only files that have not been used for a while
    return StagedFile.from_json(stored)


def _write_staged(home: Home, id: str, name: str, parsed: ParsedFile) -> StagedFile:
    counts = {count["values"]: count["counts"] for count in pc.value_counts(parsed.rows["month"]).to_pylist()}
    file = StagedFile(id, name, dict(sorted(counts.items())), parsed.stations)
    with atomic_write(file.path(home)) as draft:
        write_parquet(parsed.rows.combine_chunks().to_reader(ROW_GROUP), draft, filtered_by=["month", "local_time"])
    write_json(file.path(home).with_suffix(".json"), file)
    return file


def _keep_raw_copy(home: Home, path: Path, content_hash: str) -> None:
    copy = home.raw / "imported" / content_hash / path.name
    if not path.is_relative_to(home.root) and not copy.exists():
        with atomic_write(copy) as draft:
            shutil.copyfile(path, draft)
