"""Write a query's rows to the user's own file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyRelation

from knockon.errors import UserError
from knockon.storage.database import literal

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = (".csv", ".parquet")
FORMULA_START = r"^\s*[=+@-]|^[\t\r]"


def check_target(target: Path, *inputs: Path, option: str = "--out") -> None:
    if target.suffix.lower() not in FORMATS:
        raise UserError(f"{option} {target} must end in .csv or .parquet")
    if not target.parent.is_dir() or target.is_dir():
        raise UserError(f"{option} {target} is not a file in a folder that exists")
    if any(target.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise UserError(f"{option} {target} would overwrite knockon's own input: choose another name")


def export(rows: DuckDBPyRelation, target: Path) -> None:
    """The file appears whole or not at all."""
    with TemporaryDirectory(dir=target.parent, prefix=".knockon-") as folder:
        draft = Path(folder) / "draft"
        if target.suffix.lower() == ".csv":
            _escape_formulas(rows).write_csv(str(draft), header=True)
        else:
            rows.write_parquet(str(draft), compression="zstd")
        draft.replace(target)


def export_table(rows: pa.Table, target: Path) -> None:
    with duckdb.connect() as db:
        export(db.from_arrow(rows), target)


def _escape_formulas(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe. Numbers do not."""
    columns = []
    for position, (name, type) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        value, quoted_name = f"#{position}", '"' + name.replace('"', '""') + '"'
        if str(type) == "VARCHAR":
            is_formula = f"regexp_matches({value}, {literal(FORMULA_START)}) and try_cast({value} as double) is null"
            value = f"if({is_formula}, '''' || {value}, {value})"
        columns.append(f"{value} as {quoted_name}")
    return rows.project(", ".join(columns))
