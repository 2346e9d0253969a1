"""Write a query's rows to the user's own file, or to standard output."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyRelation

from knockon.errors import UserError
from knockon.storage.database import literal

if TYPE_CHECKING:
    import pyarrow as pa

FORMULA_START = r"^\s*[=+@-]|^[\t\r]"
SHEET_ROWS = 1_048_575  # below the header
BATCH_ROWS = 10_000
FRACTIONS = {"float", "double"}
# The types that a cell of a workbook can hold. Any other becomes text.
CELL_TYPES = {"boolean", "date", "time", "timestamp", "decimal", "hugeint", *FRACTIONS}
CELL_TYPES |= {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")}


def check_target(target: Path, *inputs: Path, option: str = "--out", suffixes: tuple[str, ...] = ()) -> None:
    if target.suffix.lower() not in (suffixes := suffixes or tuple(WRITERS)):
        raise UserError(f"{option} {target} must end in {' or '.join(suffixes)}")
    if not target.parent.is_dir() or target.is_dir():
        raise UserError(f"{option} {target} is not a file in a folder that exists")
    if any(target.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise UserError(f"{option} {target} would overwrite knockon's own input: choose another name")


def export(rows: DuckDBPyRelation, target: Path) -> None:
    """The file appears whole or not at all."""
    with TemporaryDirectory(dir=target.parent, prefix=".knockon-") as folder:
        WRITERS[target.suffix.lower()](rows, draft := Path(folder) / "draft")
        draft.replace(target)


def export_table(rows: pa.Table, target: Path) -> None:
    with duckdb.connect() as db:
        export(db.from_arrow(rows), target)


def print_rows(rows: DuckDBPyRelation, format: str) -> None:
    """The rows go through a file, so a query that fails part of the way prints nothing."""
    with TemporaryDirectory(prefix="knockon-") as folder:
        export(rows, path := Path(folder) / f"rows.{format}")
        with path.open("rb") as content:
            shutil.copyfileobj(content, sys.stdout.buffer)
    sys.stdout.flush()


def _converted(rows: DuckDBPyRelation, convert: Callable[[str, str], str]) -> DuckDBPyRelation:
    """`convert` is given a column and the name of its type, and returns the SQL for its new value."""
    columns = []
    for position, (name, type) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        quoted_name = '"' + name.replace('"', '""') + '"'
        columns.append(f"{convert(f'#{position}', type.id)} as {quoted_name}")
    return rows.project(", ".join(columns))


def _finite(value: str, type: str) -> str:
    """Neither JSON nor a workbook has NaN or infinity. By way of text, a float of 8.9 does not become 8.8999996."""
    return f"if(isfinite({value}), {value}::varchar::double, null)" if type in FRACTIONS else value


def _write_csv(rows: DuckDBPyRelation, path: Path) -> None:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe. Numbers do not."""

    def escaped(value: str, type: str) -> str:
        is_formula = f"regexp_matches({value}, {literal(FORMULA_START)}) and try_cast({value} as double) is null"
        return f"if({is_formula}, '''' || {value}, {value})" if type == "varchar" else value

    _converted(rows, escaped).write_csv(str(path), header=True)


def _write_parquet(rows: DuckDBPyRelation, path: Path) -> None:
    rows.write_parquet(str(path), compression="zstd")


def _write_json(rows: DuckDBPyRelation, path: Path) -> None:
    _converted(rows, _finite).query("exported", f"copy exported to {literal(path)} (format json, array true)")


def _write_workbook(rows: DuckDBPyRelation, path: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    typed = _converted(rows, lambda value, type: _finite(value, type) if type in CELL_TYPES else f"{value}::varchar")
    table = typed.limit(SHEET_ROWS + 1).to_arrow_table()
    if table.num_rows > SHEET_ROWS:
        raise UserError(f"a workbook's sheet holds {SHEET_ROWS:,} rows, and there are more: write .csv or .parquet")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("knockon")
    sheet.freeze_panes = "A2"
    for position, name in enumerate(rows.columns, 1):
        # Excel shows #### for a time that is wider than its column.
        sheet.column_dimensions[openpyxl.utils.get_column_letter(position)].width = max(19, min(len(name) + 2, 40))

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # openpyxl would take text that starts with = for a formula
        return text

    sheet.append([cell(name) for name in rows.columns])
    for batch in table.to_batches(BATCH_ROWS):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            sheet.append([cell(value) for value in row])
    workbook.save(path)


WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".json": _write_json, ".xlsx": _write_workbook}
