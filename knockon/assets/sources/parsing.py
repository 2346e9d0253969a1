"""From a file's rows of text to the rows that are staged."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.sources.dates import read_days
from knockon.assets.sources.delimited import Sheet
from knockon.assets.sources.layouts import BTS
from knockon.assets.sources.spellings import encoded, interpret
from knockon.assets.sources.stations import Station, describe_stations
from knockon.assets.storage.engine import query, run_steps
from knockon.assets.storage.home import Home
from knockon.errors import UserError

NEVER_REPEATED = ("stamp", "remarks", "damaged_line")


def parse_flights(home: Home, db: DuckDBPyConnection, sheet: Sheet, rows: pa.Table) -> pa.Table:
    """Every row that is not empty, still as text, with its day, month and file."""
    rows = load_rows(home, db, [sheet], [rows])
    kept = db.sql(query("sources/bts_rows")).to_arrow_table()
    places = kept["place"].to_numpy()
    text = {name: rows[name] for name in (*BTS.fields, "damaged_line")}
    text["source_file"] = pa.chunked_array([pa.repeat(sheet.file.name, rows.num_rows)])
    columns = {name: encoded(column).take(places) for name, column in text.items()}
    return pa.table(columns | {"day": kept["day"], "month": kept["month"]})


def parse_weather(
    home: Home, db: DuckDBPyConnection, sheets: Sequence[Sheet], tables: Sequence[pa.Table]
) -> tuple[pa.Table, list[list[Station]]]:
    """The reports, in order of `file`, which is a place among the sheets, and each file's stations.

    The queries take longer to plan than to run on one station's year, so files are best parsed many at a time.
    """
    rows = load_rows(home, db, sheets, tables)
    meanings = interpret(db, rows.drop_columns([*NEVER_REPEATED, "file", "place"]), "sources/lcd_spellings")
    db.register("lcd_rows", pa.table(meanings | {name: rows[name] for name in (*NEVER_REPEATED, "file")}))
    db.register("files", pa.table({"file": range(len(sheets)), "name": [sheet.file.name for sheet in sheets]}))
    run_steps(db, "sources/lcd_values", "sources/lcd_stations")
    stations = describe_stations(db, [sheet.file for sheet in sheets])
    reports = db.sql(query("sources/lcd_reports")).to_arrow_table()
    return reports.take(pc.sort_indices(reports["file"])), stations


def load_rows(home: Home, db: DuckDBPyConnection, sheets: Sequence[Sheet], tables: Sequence[pa.Table]) -> pa.Table:
    """Fill `file_rows` with the sheets' text, and `file_days` with the date of each spelling in each."""
    rows = pa.concat_tables(tables)
    files = np.repeat(np.arange(len(tables), dtype=np.int32), [table.num_rows for table in tables])
    rows = rows.append_column("file", pa.array(files)).append_column("place", pa.array(np.arange(rows.num_rows)))
    db.register("file_rows", rows)
    spellings = defaultdict(list)
    dates = query("sources/bts_dates" if sheets[0].layout is BTS else "sources/lcd_dates")
    for file, *spelling in db.execute(dates).fetchall():
        spellings[file].append(spelling)
    found = []
    for file, its_own in sorted(spellings.items()):
        name = sheets[file].file.name
        order = "month-first" if any(is_month_first for *_, is_month_first in its_own) else home.settings.date_order
        months = {text: month for text, month, _ in its_own if text}
        if not (days := read_days(months, name, order, months)):
            raise UserError(f"{name} has no date that can be read; its first is {min(months, default='')!r}")
        found += [{"file": file, "day_text": text, "day": day} for text, day in days.items()]
    schema = pa.schema({"file": pa.int32(), "day_text": pa.string(), "day": pa.date32()})
    db.register("file_days", pa.Table.from_pylist(found, schema))
    return rows
