"""Parse each raw file once, into Parquet that is named after its content."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.sources.delimited import Sheet, read_rows
from knockon.assets.sources.layouts import BTS
from knockon.assets.sources.parsing import parse_flights, parse_weather
from knockon.assets.sources.stations import Station
from knockon.assets.storage.engine import ROW_GROUP, connection_per_thread, save_quickly
from knockon.assets.storage.files import (
    digest,
    file_digest,
    identity,
    is_settled,
    read_json,
    replacing,
    write_json,
)
from knockon.assets.storage.home import Home
from knockon.errors import UserError
from knockon.progress import track

READER_VERSION = 1
BATCH_BYTES = 2**26
THREADS = 3  # two to keep the cores busy, while one waits for the disk


@dataclass(frozen=True)
class Staged:
    id: str
    name: str
    rows_by_month: dict[str, int]
    stations: list[Station] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Staged":
        return cls(
            stored["id"], stored["name"], stored["rows_by_month"], [Station(**one) for one in stored["stations"]]
        )

    def path(self, home: Home) -> Path:
        return home.root / "staged" / f"{self.id}.parquet"


def staged_id(home: Home, sheet: Sheet, content: str = "") -> str:
    """The name of a sheet's parse."""
    file, content = sheet.file, content or _content_of(home, sheet.file.path)
    return digest(content, file.name, file.member, home.settings.date_order, READER_VERSION)


def _content_of(home: Home, path: Path, remember: bool = False) -> str:
    """A year of weather is 2 GB, so a file is hashed again only if the system has seen it change."""
    memo, is_sure = home.root / "staged" / f"{digest(identity(path))}.seen", is_settled(path)
    if remembered := read_json(memo):
        return str(remembered["content"])
    content = file_digest(path)
    if remember and is_sure:
        write_json(memo, {"content": content})
    return content


def stage(home: Home, sheets: Sequence[Sheet]) -> list[Staged | UserError]:
    """For each sheet, its parse or why it has none."""
    with connection_per_thread(home) as connection, ThreadPoolExecutor(THREADS) as pool:

        def attempt(batch: list[Sheet]) -> list[Staged | UserError]:
            try:
                return [*_stage_together(home, connection, batch)]
            except UserError as error:
                return [error] if len(batch) == 1 else [result for sheet in batch for result in attempt([sheet])]

        results = (result for batch in pool.map(attempt, _batches(sheets)) for result in batch)
        return list(track(results, "Reading files", len(sheets)))


def _batches(sheets: Sequence[Sheet]) -> Iterator[list[Sheet]]:
    batch: list[Sheet] = []
    for sheet in sheets:
        is_alone = BTS in (each.layout for each in (*batch, sheet))
        if batch and (is_alone or sum(each.file.size for each in (*batch, sheet)) > BATCH_BYTES):
            yield batch
            batch = []
        batch.append(sheet)
    yield from [batch] * bool(batch)


def _stage_together(home: Home, connection: Callable[[], DuckDBPyConnection], sheets: list[Sheet]) -> list[Staged]:
    contents = [_content_of(home, sheet.file.path, remember=True) for sheet in sheets]
    names = [staged_id(home, sheet, content) for sheet, content in zip(sheets, contents, strict=True)]
    staged = {name: found for name in names if (found := _earlier(home, name))}
    new = {name: (sheets[at], contents[at]) for at, name in enumerate(names) if name not in staged}
    if new:
        parses = _parse(home, connection(), [sheet for sheet, _ in new.values()])
        for (name, (sheet, content)), (rows, stations) in zip(new.items(), parses, strict=True):
            months = {count["values"]: count["counts"] for count in pc.value_counts(rows["month"]).to_pylist()}
            staged[name] = file = Staged(name, sheet.file.name, dict(sorted(months.items())), stations)
            with replacing(file.path(home)) as draft:
                save_quickly(rows.combine_chunks().to_reader(ROW_GROUP), draft, ["month", "local_time"])
            _keep_raw(home, sheet.file.path, content)
            write_json(file.path(home).with_suffix(".json"), asdict(file))
    return [staged[name] for name in names]


def _earlier(home: Home, name: str) -> Staged | None:
    about = home.root / "staged" / f"{name}.json"
    if not ((stored := read_json(about)) and about.with_suffix(".parquet").exists()):
        return None
    for path in (about, about.with_suffix(".parquet")):
        path.touch()  # in use again, so not to be swept
    return Staged.from_json(stored)


def _parse(home: Home, db: DuckDBPyConnection, sheets: list[Sheet]) -> list[tuple[pa.Table, list[Station]]]:
    for sheet in sheets:
        sheet.layout.require(sheet.header, sheet.file.name)
    if sheets[0].layout is BTS:
        return [(parse_flights(home, db, sheet, read_rows(sheet)), []) for sheet in sheets]
    reports, stations = parse_weather(home, db, sheets, [read_rows(sheet) for sheet in sheets])
    edges = reports["file"].to_numpy().searchsorted(range(len(sheets) + 1))
    return [(reports[edges[file] : edges[file + 1]].drop_columns("file"), found) for file, found in enumerate(stations)]


def _keep_raw(home: Home, path: Path, content: str) -> None:
    kept = home.raw / "imported" / content / path.name
    if not path.is_relative_to(home.root) and not kept.exists():
        with replacing(kept) as draft:
            shutil.copyfile(path, draft)
