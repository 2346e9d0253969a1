"""`warehouse.duckdb` is built under another name and renamed into place, so that a reader never meets a writer."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.schema import FEATURES, FLIGHTS, TABLES
from knockon.storage.database import OFFLINE, connect, literal
from knockon.storage.files import atomic_write, digest
from knockon.storage.home import FORMAT_VERSION, SIMULATED_NOTICE, Home
from knockon.storage.partitions import PartitionSet


class BuildInfo(NamedTuple):
    """What a warehouse was built from and where, from its table `about`."""

    input_hash: str
    home_path: str


def publish(home: Home) -> bool:
    """Returns whether anything had changed."""
    with home.lock("warehouse"):
        stored = [PartitionSet.of(home, table) for table in TABLES]
        # The warehouse holds the tables' descriptions, so here their whole declarations count.
        current = BuildInfo(digest([partitions.output_hash for partitions in stored], TABLES), str(home.root))
        if build_info(home) == current:
            return False
        with _replacing_warehouse(home) as draft, connect(home) as db:
            db.execute(f"attach {literal(draft)} as draft; use draft")
            for partitions in stored:
                _create_table(db, home, partitions)
            db.execute(
                "create table about as select ? as format_version, ? as is_simulated, ? as recipe, ? as home",
                [FORMAT_VERSION, home.is_simulated, *current],
            )
            db.execute("comment on table about is 'One row: what this file was built from, and where.'")
            db.execute("checkpoint draft; use memory; detach draft")
    return True


def rebind(home: Home) -> None:
    """Point the view `features` at this home's files. Otherwise a copied home would silently read the original's."""
    built = build_info(home)
    if built is None or built.home_path == str(home.root):
        return
    with home.lock("warehouse"), _replacing_warehouse(home) as draft:
        shutil.copyfile(home.warehouse, draft)
        with closing(duckdb.connect(draft, config=OFFLINE)) as db:
            db.execute("drop view features")
            _create_table(db, home, PartitionSet.of(home, FEATURES))
            db.execute("update about set home = ?", [str(home.root)])
            db.execute("checkpoint")


def upgrade(home: Home) -> None:
    """Give an earlier release's warehouse the tables and columns that it lacks, empty until they are rebuilt."""
    if build_info(home) is None or not PartitionSet.of(home, FLIGHTS).partitions:
        return
    with read(home) as db:
        stored = set(db.execute("select table_name, column_name from duckdb_columns").fetchall())
    if any((table.name, column.name) not in stored for table in TABLES for column in table.published):
        publish(home)


@contextmanager
def read(home: Home) -> Iterator[DuckDBPyConnection]:
    if not home.warehouse.exists():
        raise UserError(f"there is no warehouse in {home.root}: build one with `knockon ingest`, or give --home")
    # The file is attached, because a second connection to the same path would get the file that the first one opened,
    # even after it has been replaced.
    with closing(duckdb.connect(config=OFFLINE | {"temp_directory": str(home.spill_folder())})) as db:
        db.execute(f"set timezone = 'UTC'; attach {literal(home.warehouse)} as warehouse (read_only); use warehouse")
        yield db


def row_counts(db: DuckDBPyConnection) -> dict[str, int]:
    return {table.name: db.execute(f"select count(*) from {table.name}").fetchall()[0][0] for table in TABLES}


def build_info(home: Home) -> BuildInfo | None:
    """None if the warehouse is absent, damaged, or held by someone who opened it for writing."""
    try:
        with read(home) as db:
            return BuildInfo(*db.execute("select recipe, home from about").fetchall()[0])
    except (UserError, duckdb.Error):
        return None


@contextmanager
def _replacing_warehouse(home: Home) -> Iterator[Path]:
    with atomic_write(home.warehouse) as draft:
        _write_ahead_log(draft).unlink(missing_ok=True)
        yield draft
        draft.chmod(0o444)
        _write_ahead_log(home.warehouse).unlink(missing_ok=True)  # the old file's log would corrupt the new file


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _create_table(db: DuckDBPyConnection, home: Home, partitions: PartitionSet) -> None:
    table = partitions.table
    kind = "view" if table is FEATURES else "table"
    columns = ", ".join(column.name for column in table.published)
    db.execute(
        f"create {kind} {table.name} as select {columns} from ({partitions.select}) where {table.published_rows}"
    )
    meaning = f"{SIMULATED_NOTICE} {table.meaning}" if home.is_simulated else table.meaning
    comments = [f"comment on {kind} {table.name} is {literal(meaning)}"]
    comments += [
        f"comment on column {table.name}.{column.name} is {literal(column.comment)}" for column in table.published
    ]
    db.execute(";".join(comments))
