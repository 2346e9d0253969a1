"""Read the user's file of flights: its rows with their updates merged, and the columns that are the user's own."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from knockon.errors import UserError
from knockon.sources.containers import PassedOver
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import OWN
from knockon.sources.flight_values import FlightValues
from knockon.sources.formats.schedule import SCHEDULE
from knockon.sources.tables import SourceTable, tables_in
from knockon.sources.text_columns import concatenated
from knockon.storage.home import Home


@dataclass(frozen=True)
class FeedFile:
    rows: pa.Table  # staged, as `clean_flights` takes them
    notes: list[str]

    @property
    def own_columns(self) -> pa.Table:
        """As text, under the names that the file gives them."""
        fields = [name for name in self.rows.column_names if name.startswith(OWN)]
        return pa.table({field.removeprefix(OWN): self.rows[field].cast(pa.string()) for field in fields})


def read_feed(home: Home, path: Path) -> FeedFile:
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    tables, notes, passed_over = [], [], []
    for found in tables_in(path):
        if isinstance(found, PassedOver):
            if found.is_unreadable:
                raise UserError(f"{found.file.name}: {found.reason}")
            passed_over.append(found)
        elif found.layout.format.kind == "flights":
            parsed = _with_own_columns(found).parse(home.settings.date_order)
            tables.append(parsed.rows)
            notes += [note for note in parsed.notes if "cannot be read" in note]
            if found.layout.unrecognised:
                notes.append(f"{found.layout.unrecognised_note}; --out keeps them, and the forecast does not read them")
    if not tables:
        from knockon.sources.summary import reasons_text  # it brings in the downloader, which is slow to import

        reasons = f" ({reasons_text(passed_over, path)})" if passed_over else ""
        raise UserError(f"{path.name} holds no table of flights{reasons}: see docs/forecast/today.md for the columns")
    if not (tables := [rows for rows in tables if rows.num_rows]):
        raise UserError(f"{path.name} has a header, and no flights below it")
    rows = concatenated(tables)
    merged = _with_updates_merged(rows)
    if updates := rows.num_rows - merged.num_rows:
        notes.append(f"{updates:,} row(s) repeat a flight, and update its earlier row")
    return FeedFile(merged, notes)


def _with_own_columns(table: SourceTable) -> SourceTable:
    """In the small layout, those are all that are not read. A publisher's layout has many such columns of its own."""
    layout, own = table.layout, dict[str, list[int]]()
    for index, header in enumerate(map(str.strip, layout.header)):
        is_unread = header and index not in layout.positions.values()
        if header in layout.unrecognised or (layout.format is SCHEDULE and is_unread):
            own[f"{OWN}{header}_{index + 1}" if OWN + header in own else OWN + header] = [index]
    return replace(table, layout=replace(layout, columns={**layout.columns, **own}))


def _with_updates_merged(rows: pa.Table) -> pa.Table:
    """One row for each flight. Each field takes the last value that the flight's rows give it."""
    values = FlightValues(rows)
    is_sound = ~values.text("damaged_line").where() & np.asarray(rows["day"].is_valid())[values.order]
    for field in ("carrier", "flight_number", "origin", "dest"):
        is_sound &= values.parsed(field).where()
    repeated = values.rows_with_repeated_keys(is_sound)
    if not len(repeated):
        return rows
    places, starts = values.order[repeated], np.flatnonzero(np.diff(values.keys[repeated], prepend=-1))
    last = np.maximum.reduceat(places, starts)
    kept = np.union1d(np.setdiff1d(np.arange(rows.num_rows), places), last)
    columns = {}
    for field in rows.column_names:
        source = np.arange(rows.num_rows)
        if pa.types.is_dictionary(rows[field].type):
            given = np.maximum.reduceat(np.where(DistinctValues.of(rows, field).where()[places], places, -1), starts)
            source[last] = np.where(given < 0, last, given)
        columns[field] = rows[field].take(source[kept])
    return pa.table(columns)
