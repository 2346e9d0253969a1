"""In-memory DuckDB, set up for the queries in sql/."""

import glob
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb import DuckDBPyConnection

from knockon.assets.schema import Table
from knockon.assets.storage.files import PACKAGE
from knockon.assets.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

ROW_GROUP = 122_880
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}


@contextmanager
def connect(home: Home, **variables: Any) -> Iterator[DuckDBPyConnection]:
    """A connection with the macros loaded. Values reach the queries as variables, never as query text."""
    from dagster_duckdb import DuckDBResource  # `status` and `sql` must start without Dagster

    with DuckDBResource(database=":memory:", connection_config=_config(home)).get_connection() as db, closing(db):
        yield _prepared(db, variables)


@contextmanager
def connect_without_dagster(home: Home, **variables: Any) -> Iterator[DuckDBPyConnection]:
    """The same, for commands that store nothing and must start quickly."""
    with closing(duckdb.connect(config=_config(home))) as db:
        yield _prepared(db, variables)


def _config(home: Home) -> dict[str, Any]:
    return OFFLINE | {"memory_limit": f"{home.settings.memory_limit_gb}GB", "temp_directory": str(home.spill_folder())}


def _prepared(db: DuckDBPyConnection, variables: dict[str, Any]) -> DuckDBPyConnection:
    db.execute("set timezone = 'UTC'; set enable_progress_bar = false; set streaming_buffer_size = '128MB'")
    db.execute(query("macros"))
    set_variables(db, **variables)
    return db


def set_variables(db: DuckDBPyConnection, **variables: Any) -> None:
    for name, value in variables.items():
        db.execute(f"set variable {name} = ?", [value])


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


def bind_steps(db: DuckDBPyConnection, *steps: str) -> None:
    """The same as views, for rows that are read only once."""
    for step in steps:
        db.execute(f"create or replace view {Path(step).name} as {query(step)}")


def save_quickly(batches: "pa.RecordBatchReader", path: Path, filtered_by: Sequence[str]) -> int:
    """Write Parquet, and count its rows. On wide tables Arrow's writer takes a third of the time of DuckDB's."""
    import pyarrow.parquet

    texts = [field.name for field in batches.schema if "string" in str(field.type)]
    options = {
        "compression": "lz4",
        "use_dictionary": texts,
        "write_statistics": list(filtered_by),
        "store_schema": False,
    }
    with pyarrow.parquet.ParquetWriter(path, batches.schema, **options) as writer, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: None)
        for batch in batches:  # each is made while the one before it is written
            writing.result()
            writing = pool.submit(writer.write_batch, batch)
        writing.result()
    return int(pyarrow.parquet.read_metadata(path).num_rows)


def literal(text: object) -> str:
    """Text as an SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def scan(paths: Sequence[Path], *extras: str) -> str:
    """A query over exactly these files, whatever characters their paths hold."""
    names = ", ".join(literal(glob.escape(str(path))) for path in paths)
    files = f"read_parquet([{names}], hive_partitioning = false, union_by_name = true)"
    return f"select {', '.join(['*', *extras])} from {files}"


def typed(table: Table) -> str:
    """A table's declared columns, each cast to its type."""
    return ", ".join(f"{column.name}::{column.type} as {column.name}" for column in table.columns)


def rows_of(table: Table, paths: Sequence[Path]) -> str:
    """A query over a table's files. It has every declared column, even if there are no files or they are older."""
    blank = ", ".join(f"null::{column.type} as {column.name}" for column in table.columns)
    stored = f"union all by name {scan(paths)}" if paths else ""
    return f"select * from (select {blank} where false {stored})"
