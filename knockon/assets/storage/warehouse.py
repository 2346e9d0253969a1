"""`warehouse.duckdb`: built beside its name and renamed into place, so a reader never meets a writer."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from knockon.assets.schema import FEATURES, FLIGHTS, TABLES, Table
from knockon.assets.storage.engine import OFFLINE, connect, literal
from knockon.assets.storage.files import digest, replacing
from knockon.assets.storage.home import FORMAT_VERSION, SIMULATED_NOTICE, Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError


def publish(home: Home) -> bool:
    """Whether anything had changed."""
    with home.lock("warehouse"):
        slices = [Slice.of(home, table) for table in TABLES]
        recipe = digest([source.digest for source in slices], TABLES)
        if _about(home) == (recipe, str(home.root)):
            return False
        with _next_edition(home) as draft, connect(home) as db:
            db.execute(f"attach {literal(draft)} as edition; use edition")
            for source in slices:
                _create(db, home, source)
            db.execute(
                "create table about as select ? as format_version, ? as is_simulated, ? as recipe, ? as home",
                [FORMAT_VERSION, home.is_simulated, recipe, str(home.root)],
            )
            db.execute("comment on table about is 'One row: what this file was built from, and where.'")
            db.execute("checkpoint edition; use memory; detach edition")
    return True


def rebind(home: Home) -> None:
    """Point `features` at this home's files after a move, or a copied home would silently read the original's."""
    about = _about(home)
    if about is None or about[1] == str(home.root):
        return
    with home.lock("warehouse"), _next_edition(home) as draft:
        shutil.copyfile(home.warehouse, draft)
        with closing(duckdb.connect(draft, config=OFFLINE)) as db:
            db.execute("drop view features")
            _create(db, home, Slice.of(home, FEATURES))
            db.execute("update about set home = ?", [str(home.root)])
            db.execute("checkpoint")


def upgrade(home: Home) -> None:
    """Give an earlier release's warehouse the tables and columns that it lacks, empty until they are rebuilt."""
    if _about(home):
        with read(home) as db:
            stored = set(db.execute("select table_name, column_name from duckdb_columns").fetchall())
        if (
            any((table.name, column.name) not in stored for table in TABLES for column in table.published)
            and Slice.of(home, FLIGHTS).partitions
        ):
            publish(home)


@contextmanager
def read(home: Home) -> Iterator[DuckDBPyConnection]:
    if not home.warehouse.exists():
        raise UserError(f"there is no warehouse in {home.root}: build one with `knockon ingest`, or give --home")
    # Attached, because DuckDB hands a process that connects to one path twice its first, perhaps replaced, file.
    with closing(duckdb.connect(config=OFFLINE | {"temp_directory": str(home.spill_folder())})) as db:
        db.execute(f"set timezone = 'UTC'; attach {literal(home.warehouse)} as warehouse (read_only); use warehouse")
        yield db


def _about(home: Home) -> tuple[str, str] | None:
    try:
        with read(home) as db:
            [(recipe, root)] = db.execute("select recipe, home from about").fetchall()
    except (UserError, duckdb.Error):
        return None  # absent, damaged, or held by someone who opened it for writing: publish a new one
    return recipe, root


@contextmanager
def _next_edition(home: Home) -> Iterator[Path]:
    with replacing(home.warehouse) as draft:
        _log_of(draft).unlink(missing_ok=True)
        yield draft
        draft.chmod(0o444)
        _log_of(home.warehouse).unlink(missing_ok=True)  # a log of writes to the old file would break the new one


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _create(db: DuckDBPyConnection, home: Home, source: Slice) -> None:
    table: Table = source.table
    kind = "view" if table is FEATURES else "table"
    columns = ", ".join(column.name for column in table.published)
    db.execute(f"create {kind} {table.name} as select {columns} from ({source.select}) where {table.published_rows}")
    meaning = f"{SIMULATED_NOTICE} {table.meaning}" if home.is_simulated else table.meaning
    comments = [f"comment on {kind} {table.name} is {literal(meaning)}"]
    comments += [
        f"comment on column {table.name}.{column.name} is {literal(column.comment)}" for column in table.published
    ]
    db.execute(";".join(comments))
