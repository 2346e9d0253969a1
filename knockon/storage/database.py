"""In-memory DuckDB connections, and running the queries in sql/ on them."""

import glob
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb import DuckDBPyConnection

from knockon import rules
from knockon.months import first_day, last_day
from knockon.schema import FLIGHTS, WEATHER, Table
from knockon.storage.files import PACKAGE
from knockon.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
# A macro can use only those that were loaded before it.
MACROS = ("macros/numbers", "macros/time", "macros/flights", "macros/weather", "macros/rotation")


@contextmanager
def connect(home: Home, **variables: Any) -> Iterator[DuckDBPyConnection]:
    """A connection with the macros loaded. Values reach the queries as variables, never as query text."""
    from dagster_duckdb import DuckDBResource  # imported here, because `status` and `sql` must start without Dagster

    with DuckDBResource(database=":memory:", connection_config=_config(home)).get_connection() as db, closing(db):
        prepare(db, **variables)
        yield db


@contextmanager
def connect_without_dagster(home: Home, **variables: Any) -> Iterator[DuckDBPyConnection]:
    """The same, for commands that store nothing and must start quickly."""
    with closing(duckdb.connect(config=_config(home))) as db:
        prepare(db, **variables)
        yield db


@contextmanager
def connection_per_thread(home: Home) -> Iterator[Callable[[], DuckDBPyConnection]]:
    """Opening a connection costs more than reading a small file, so each thread of a pool keeps its own."""
    with ExitStack() as stack:
        connection_of = cache(lambda _thread: stack.enter_context(connect(home)))
        yield lambda: connection_of(threading.get_ident())


@contextmanager
def second_connection(db: DuckDBPyConnection) -> Iterator[DuckDBPyConnection]:
    """For another thread. It shares the tables, views and macros, and starts with a copy of the variables."""
    with closing(db.cursor()) as other:
        other.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        for name, value, type in db.execute("select name, value, type from duckdb_variables()").fetchall():
            other.execute(f"set variable {name} = ?::{type}", [value])
        yield other


def _config(home: Home) -> dict[str, Any]:
    return OFFLINE | {"memory_limit": f"{home.settings.memory_limit_gb}GB", "temp_directory": str(home.spill_folder())}


def prepare(db: DuckDBPyConnection, **variables: Any) -> None:
    """Load the macros and set the variables."""
    db.execute("set timezone = 'UTC'; set enable_progress_bar = false; set streaming_buffer_size = '128MB'")
    db.execute("\n".join([*generated_macros(), *map(query, MACROS)]))
    set_variables(db, **variables)


def generated_macros() -> list[str]:
    """The statements that give SQL the constants of rules.py, and the declared bounds of the cleaned columns."""
    statements = [f"create macro {name.lower()}() as {value};" for name, value in vars(rules).items() if name.isupper()]
    for side, macro in enumerate(("lowest", "highest")):
        cases = [f"when '{name}' then {bounds[side]}" for name, bounds in (FLIGHTS.bounds | WEATHER.bounds).items()]
        statements.append(f"create macro {macro}(name) as case name {' '.join(cases)} else error('no bounds') end;")
    return statements


def set_variables(db: DuckDBPyConnection, **variables: Any) -> None:
    for name, value in variables.items():
        db.execute(f"set variable {name} = ?", [value])


def span_of_days(first: date, last: date) -> dict[str, Any]:
    """The variables that tell a query which days it is about. `span_end` is the day after the last."""
    return {"span_start": first, "span_end": last + timedelta(days=1)}


def span_of_month(month: str) -> dict[str, Any]:
    return span_of_days(first_day(month), last_day(month))


@cache
def query(name: str) -> str:
    """The text of a file in sql/, such as `features/legs`."""
    return (PACKAGE / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def create_tables(db: DuckDBPyConnection, *names: str) -> None:
    """Run each query into a table that is named after its file, for later queries to read."""
    for name in names:
        db.execute(f"create or replace table {Path(name).name} as {query(name)}")


def create_views(db: DuckDBPyConnection, *names: str) -> None:
    """The same as views, for rows that are read only once."""
    for name in names:
        create_view(db, Path(name).name, query(name))


def create_view(db: DuckDBPyConnection, name: str, select: str) -> None:
    db.execute(f"create or replace view {name} as {select}")


def fetch_rows(db: DuckDBPyConnection, name: str, **variables: Any) -> list[tuple[Any, ...]]:
    set_variables(db, **variables)
    return db.execute(query(name)).fetchall()


def fetch_records(db: DuckDBPyConnection, name: str, **variables: Any) -> list[dict[str, Any]]:
    rows = fetch_rows(db, name, **variables)
    return [dict(zip([column for column, *_ in db.description], row, strict=True)) for row in rows]


def fetch_table(db: DuckDBPyConnection, name: str, **variables: Any) -> pa.Table:
    set_variables(db, **variables)
    return db.sql(query(name)).to_arrow_table()


def literal(text: object) -> str:
    """Text as an SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def scan(paths: Sequence[Path], *extra_columns: str) -> str:
    """A query over exactly these Parquet files, whatever characters their paths hold."""
    names = ", ".join(literal(glob.escape(str(path))) for path in paths)
    files = f"read_parquet([{names}], hive_partitioning = false, union_by_name = true)"
    return f"select {', '.join(['*', *extra_columns])} from {files}"


def typed_columns(table: Table) -> str:
    """A select list of the table's declared columns, each cast to its type."""
    return ", ".join(f"{column.name}::{column.type} as {column.name}" for column in table.columns)


def typed_rows(table: Table, select: str) -> str:
    """The table's declared columns of a query, each cast to its type."""
    return f"select {typed_columns(table)} from ({select})"


def with_declared_columns(table: Table, select: str = "") -> str:
    """The query's rows, with null in any declared column that it lacks. With no query, an empty table."""
    blank = ", ".join(f"null::{column.type} as {column.name}" for column in table.columns)
    rows = f"union all by name {select}" if select else ""
    return f"select * from (select {blank} where false {rows})"
