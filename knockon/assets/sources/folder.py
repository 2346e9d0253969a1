"""The user's own files, under --source."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from knockon.assets.months import month_of
from knockon.assets.sources.delimited import Sheet, find_sheets, read_rows
from knockon.assets.sources.layouts import BTS, Layout
from knockon.assets.sources.parsing import load_rows
from knockon.assets.sources.publishers import has_publisher_name, may_hold
from knockon.assets.sources.staging import Staged, stage
from knockon.assets.sources.stations import STATION_LIST
from knockon.assets.storage.engine import connect
from knockon.assets.storage.home import Home
from knockon.errors import UserError
from knockon.progress import say

SIMULATED_MARKER = "SIMULATED.txt"
WORKBOOKS = (".xls", ".xlsx", ".ods", ".numbers")


def files_under(home: Home, source: Path) -> list[Path]:
    if not source.exists():
        raise UserError(f"the source {source} does not exist")
    if source.is_file():
        return [source]
    paths = []
    for folder, subfolders, names in os.walk(source):
        here = Path(folder)
        # A home below the source holds only copies, and simulated files must never pass for real ones.
        if here != source and (here == home.root or {SIMULATED_MARKER, "home.json"} & set(names)):
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        paths += [here / name for name in names if not name.startswith(".") and (here / name).is_file()]
    return sorted(paths)


def is_simulated(source: Path | None) -> bool:
    return source is not None and any((folder / SIMULATED_MARKER).is_file() for folder in (source, *source.parents[:3]))


def station_list_among(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.name == STATION_LIST), None)


def sheets_in(paths: Iterable[Path], layout: Layout, months: list[str]) -> Iterator[Sheet]:
    for path in paths:
        if may_hold(path, months):
            sheets = find_sheets(path)
            if not sheets and has_publisher_name(path):
                raise UserError(f"{path.name} holds no BTS or LCD table; it may be a saved error page")
            if not sheets and layout is BTS and path.suffix.lower() in (".csv", ".zip", *WORKBOOKS):
                why = "save it as CSV" if path.suffix.lower() in WORKBOOKS else "it has no BTS or LCD header"
                say(f"Skipped {path.name}: {why}")
            yield from (sheet for sheet in sheets if sheet.layout is layout)


def stage_all(home: Home, sheets: list[Sheet], months: list[str]) -> list[Staged]:
    found = {}
    for sheet, result in zip(sheets, stage(home, sheets), strict=True):
        if isinstance(result, Staged):
            found[result.id] = result
        elif _may_matter(home, sheet, months):
            raise result
        else:
            say(f"Skipped, as it is about other months: {result}")
    files = list(found.values())
    for file in files:
        if not file.rows_by_month:
            say(f"Skipped {file.name}: it has a header, but no flights or hourly reports")
    return files


def _may_matter(home: Home, sheet: Sheet, months: list[str]) -> bool:
    """Whether a file that cannot be used has rows for these months, or dates that cannot be read either."""
    with connect(home) as db:
        try:
            load_rows(home, db, [sheet], [read_rows(sheet)])
        except UserError:
            return True
        held = {month_of(day) for (day,) in db.execute("select day from file_days").fetchall()}
    return not held or bool(held.intersection(months))
