"""Finding and staging the user's own files, under --source."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from knockon.errors import UserError
from knockon.months import month_of
from knockon.progress import log
from knockon.sources.delimited import SourceTable, find_tables, read_rows
from knockon.sources.file_format import Kind
from knockon.sources.formats import FORMATS
from knockon.sources.parsing import register_days, register_rows
from knockon.sources.publishers import has_publisher_name, may_hold
from knockon.sources.staging import StagedFile, stage
from knockon.sources.stations import STATION_LIST, StationList, read_station_list
from knockon.storage.database import connect
from knockon.storage.home import Home

SIMULATED_MARKER = "SIMULATED.txt"
WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")
FORMAT_NAMES = " or ".join(format.name for format in FORMATS)


def files_under(home: Home, source: Path) -> list[Path]:
    if not source.exists():
        raise UserError(f"the source {source} does not exist")
    if source.is_file():
        return [source]
    paths = []
    for folder, subfolders, names in os.walk(source):
        here = Path(folder)
        # A home below the source holds only copies, and simulated files must never be taken for real ones.
        if here != source and (here == home.root or {SIMULATED_MARKER, "home.json"} & set(names)):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        paths += [here / name for name in names if not name.startswith(".") and (here / name).is_file()]
    return sorted(paths)


def is_simulated(source: Path | None) -> bool:
    return source is not None and any((folder / SIMULATED_MARKER).is_file() for folder in (source, *source.parents[:3]))


def station_list_among(paths: Iterable[Path]) -> StationList:
    return read_station_list(next((path for path in paths if path.name == STATION_LIST), None))


def tables_in(paths: Iterable[Path], kind: Kind, months: list[str]) -> Iterator[SourceTable]:
    for path in paths:
        if not may_hold(path, months):
            continue
        tables = find_tables(path)
        if not tables and has_publisher_name(path):
            raise UserError(f"{path.name} holds no {FORMAT_NAMES} table; it may be a saved error page")
        # The folder is searched once for each kind, and a skipped file should be mentioned only once.
        if not tables and kind == "flights" and path.suffix.lower() in (".csv", ".zip", *WORKBOOKS):
            why = "save it as CSV" if path.suffix.lower() in WORKBOOKS else f"it has no {FORMAT_NAMES} header"
            log(f"Skipped {path.name}: {why}")
        yield from (table for table in tables if table.format.kind == kind)


def stage_all(home: Home, tables: list[SourceTable], months: list[str]) -> list[StagedFile]:
    """A file that cannot be parsed stops the run, unless it is about other months."""
    staged = {}
    for table, result in zip(tables, stage(home, tables), strict=True):
        if isinstance(result, StagedFile):
            staged[result.id] = result
        elif _may_be_about(home, table, months):
            raise result
        else:
            log(f"Skipped, as it is about other months: {result}")
    for file in staged.values():
        if not file.rows_by_month:
            log(f"Skipped {file.name}: it has a header, but no flights or hourly reports")
    return list(staged.values())


def _may_be_about(home: Home, table: SourceTable, months: list[str]) -> bool:
    """Whether the file has rows for these months, or has dates that cannot be read."""
    with connect(home) as db:
        try:
            register_rows(db, [read_rows(table)])
            days = register_days(home, db, [table])
        except UserError:
            return True
    return not days or any(month_of(day) in months for day in days)
