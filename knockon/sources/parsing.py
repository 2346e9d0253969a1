"""The part of parsing that all formats share: loading the rows of text, and reading their dates."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.sources.dates import read_days
from knockon.sources.delimited import SourceTable
from knockon.sources.file_format import ParsedFile
from knockon.storage.database import fetch_rows
from knockon.storage.home import Home


def parse_tables(
    home: Home, db: DuckDBPyConnection, tables: Sequence[SourceTable], texts: Sequence[pa.Table]
) -> list[ParsedFile]:
    """`tables` are all in one format, and `texts` has the rows of each."""
    rows = register_rows(db, texts)
    register_days(home, db, tables)
    return tables[0].format.parse(db, [table.file for table in tables], rows)


def register_rows(db: DuckDBPyConnection, texts: Sequence[pa.Table]) -> pa.Table:
    """Make `file_rows`: the rows of all the files, with the index of each row and of its file."""
    rows = pa.concat_tables(texts)
    files = np.repeat(np.arange(len(texts), dtype=np.int32), [text.num_rows for text in texts])
    rows = rows.append_column("file", pa.array(files)).append_column("row_index", pa.array(np.arange(rows.num_rows)))
    db.register("file_rows", rows)
    return rows


def register_days(home: Home, db: DuckDBPyConnection, tables: Sequence[SourceTable]) -> set[date]:
    """Make `file_days`: the date that each text stands for in each file. Returns all the dates."""
    months_by_file: dict[int, dict[str, int]] = defaultdict(dict)
    month_first_files = set()
    for file, text, month, is_month_first in fetch_rows(db, tables[0].format.dates_query):
        months_by_file[file] |= {text: month} if text else {}
        if is_month_first:
            month_first_files.add(file)
    found = []
    for file, months in sorted(months_by_file.items()):
        name = tables[file].file.name
        days = read_days(months, name, "month-first" if file in month_first_files else home.settings.date_order, months)
        if not days:
            raise UserError(f"{name} has no date that can be read; its first is {min(months, default='')!r}")
        found += [(file, text, day) for text, day in days.items()]
    schema = pa.schema({"file": pa.int32(), "day_text": pa.string(), "day": pa.date32()})
    db.register("file_days", pa.Table.from_struct_array(pa.array(found, pa.struct(schema))))
    return {day for _, _, day in found}
