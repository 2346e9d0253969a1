"""Write a query's rows to the user's own file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyRelation

from knockon.assets.storage.engine import literal
from knockon.errors import UserError

FORMATS = (".csv", ".parquet")


def check_target(target: Path, *inputs: Path) -> None:
    if target.suffix.lower() not in FORMATS:
        raise UserError(f"--out {target} must end in .csv or .parquet")
    if not target.parent.is_dir() or target.is_dir():
        raise UserError(f"--out {target} is not a file in a folder that exists")
    if any(target.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise UserError(f"--out {target} would overwrite knockon's own input: choose another name")


def export(rows: DuckDBPyRelation, target: Path) -> None:
    """The file appears whole or not at all."""
    with TemporaryDirectory(dir=target.parent, prefix=".knockon-") as folder:
        draft = Path(folder) / "draft"
        if target.suffix.lower() == ".csv":
            _as_text(rows).write_csv(str(draft), header=True)
        else:
            rows.write_parquet(str(draft), compression="zstd")
        draft.replace(target)


def _as_text(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe. Numbers do not."""
    formula, columns = literal(r"^\s*[=+@-]|^[\t\r]"), []
    for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        value, quoted = f"#{place}", '"' + name.replace('"', '""') + '"'
        guarded = (
            f"if(regexp_matches({value}, {formula}) and try_cast({value} as double) is null, '''' || {value}, {value})"
        )
        columns.append(f"{guarded if str(kind) == 'VARCHAR' else value} as {quoted}")
    return rows.project(", ".join(columns))
