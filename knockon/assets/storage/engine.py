"""In-memory DuckDB, set up for the queries in sql/."""

import glob
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from knockon.assets.schema import Table
from knockon.assets.storage.files import PACKAGE
from knockon.assets.storage.home import Home

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}


@contextmanager
def connect(home: Home, **variables: Any) -> Iterator[DuckDBPyConnection]:
    """A connection with the macros loaded. Values reach the queries as variables, never as query text."""
    from dagster_duckdb import DuckDBResource  # `status` and `sql` must start without Dagster

    config = OFFLINE | {
        "memory_limit": f"{home.settings.memory_limit_gb}GB",
        "temp_directory": str(home.spill_folder()),
    }
    with DuckDBResource(database=":memory:", connection_config=config).get_connection() as db, closing(db):
        db.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        db.execute(query("macros"))
        for name, value in variables.items():
            db.execute(f"set variable {name} = ?", [value])
        yield db


@contextmanager
def connection_per_thread(home: Home) -> Iterator[Callable[[], DuckDBPyConnection]]:
    """Opening a connection costs more than reading a small file, so each thread of a pool keeps its own."""
    with ExitStack() as stack:
        of_thread = cache(lambda _: stack.enter_context(connect(home)))
        yield lambda: of_thread(threading.get_ident())


@cache
def query(name: str) -> str:
    return (PACKAGE / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def run_steps(db: DuckDBPyConnection, *steps: str) -> None:
    """Run each query into a table that is named after its file, for the later ones to read."""
    for step in steps:
        db.execute(f"create or replace table {Path(step).name} as {query(step)}")


def literal(text: object) -> str:
    """Text as an SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def scan(paths: Sequence[Path], *extras: str) -> str:
    """A query over exactly these files, whatever characters their paths hold."""
    names = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"select {', '.join(['*', *extras])} from read_parquet([{names}], hive_partitioning = false)"


def rows_of(table: Table, paths: Sequence[Path]) -> str:
    """A query over a table's files, which has the declared columns even where there are no files."""
    blank = ", ".join(f"null::{column.type} as {column.name}" for column in table.columns)
    return scan(paths) if paths else f"select {blank} where false"
