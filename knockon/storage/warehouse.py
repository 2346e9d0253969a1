"""`warehouse.duckdb` is built under another name and renamed into place, so that a reader never meets a writer."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from knockon.errors import DamagedError, UserError
from knockon.schema import FEATURES, FLIGHTS, TABLES, Table
from knockon.storage.database import OFFLINE, connect_without_dagster, literal, with_declared_columns
from knockon.storage.files import atomic_write, digest
from knockon.storage.home import FORMAT_VERSION, SIMULATED_NOTICE, Home
from knockon.storage.partitions import PartitionSet

STORAGE_VERSION = "v1.0.0"  # most R, JDBC, dbt and BI drivers hold a DuckDB 1.x, which reads no newer one


class BuildInfo(NamedTuple):
    """What a warehouse was built from and where, from its table `about`."""

    input_hash: str
    home_path: str


def publish(home: Home) -> bool:
    """Returns whether anything had changed."""
    with home.lock("warehouse"):
        stored = [PartitionSet.of(home, table) for table in TABLES]
        current = BuildInfo(_input_hash(stored), str(home.root))
        if build_info(home) == current:
            return False
        with _replacing_warehouse(home) as draft, connect_without_dagster(home) as db:
            db.execute(f"attach {literal(draft)} as draft (storage_version {literal(STORAGE_VERSION)}); use draft")
            for partitions in stored:
                _create_table(db, home, partitions)
            db.execute(
                "create table about as select ? as format_version, ? as is_simulated, ? as recipe, ? as home",
                [FORMAT_VERSION, home.is_simulated, *current],
            )
            db.execute("comment on table about is 'One row: what this file was built from, and where.'")
            db.execute("checkpoint draft; use memory; detach draft")
    return True


def is_up_to_date(home: Home) -> bool:
    built = build_info(home)
    return built is not None and built.input_hash == _input_hash([PartitionSet.of(home, table) for table in TABLES])


def _input_hash(stored: list[PartitionSet]) -> str:
    """The warehouse holds the tables' descriptions, so here their whole declarations count."""
    return digest([partitions.output_hash for partitions in stored], TABLES, STORAGE_VERSION)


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
    with _attached(home) as db:
        is_outdated = bool(_outdated_tables(db))
    if is_outdated:
        publish(home)


@contextmanager
def read(home: Home) -> Iterator[DuckDBPyConnection]:
    """Where the file could not be rebound or upgraded, as in a read-only copy, temporary views stand in for that."""
    with _attached(home) as db:
        [(home_path,)] = db.execute("select home from about").fetchall()
        moved = [FEATURES] if home_path != str(home.root) else []
        for table in {each.name: each for each in (*moved, *_outdated_tables(db))}.values():
            try:
                select = _published(PartitionSet.of(home, table))
            except DamagedError as error:
                select = (
                    f"select * from (select error({literal(error)})) left join ({with_declared_columns(table)}) on true"
                )
            db.execute(f"create temporary view {table.name} as {select}")
        yield db


@contextmanager
def _attached(home: Home) -> Iterator[DuckDBPyConnection]:
    if not home.warehouse.exists():
        raise UserError(f"there is no warehouse in {home.root}: build one with `knockon ingest`, or give --home")
    damaged = DamagedError(f"{home.warehouse} is damaged: delete it, and run `knockon rebuild`")
    spill_folder = Path(tempfile.gettempdir()) / f"knockon-{uuid.uuid4().hex}"
    # The file is attached, because a second connection to the same path would get the file that the first one opened,
    # even after it has been replaced.
    with closing(duckdb.connect(config=OFFLINE | {"temp_directory": str(spill_folder)})) as db:
        try:
            db.execute(f"attach {literal(home.warehouse)} as warehouse (type duckdb, read_only); use warehouse")
        except duckdb.Error as error:
            if "lock" in str(error).split() or not os.access(home.warehouse, os.R_OK):
                raise
            raise damaged from error
        db.execute("set timezone = 'UTC'")
        try:
            yield db
        except duckdb.Error as error:
            if "Corrupt database file" in str(error):
                raise damaged from error
            if str(home.tables / FEATURES.name) in str(error):
                raise DamagedError(f"a file of features is lost or damaged: see `knockon status` ({error})") from error
            raise


def _outdated_tables(db: DuckDBPyConnection) -> list[Table]:
    stored = set(db.execute("select table_name, column_name from duckdb_columns").fetchall())
    return [table for table in TABLES if any((table.name, column.name) not in stored for column in table.published)]


def row_counts(db: DuckDBPyConnection) -> dict[str, int]:
    """`features` is a view on the monthly files, so it is left out."""
    tables = [table for table in TABLES if table is not FEATURES]
    return {table.name: db.execute(f"select count(*) from {table.name}").fetchall()[0][0] for table in tables}


def build_info(home: Home) -> BuildInfo | None:
    """None if the warehouse is absent, damaged, or held by someone who opened it for writing."""
    try:
        with _attached(home) as db:
            return BuildInfo(*db.execute("select recipe, home from about").fetchall()[0])
    except UserError, duckdb.Error:
        return None


@contextmanager
def _replacing_warehouse(home: Home) -> Iterator[Path]:
    with atomic_write(home.warehouse, is_read_only=True) as draft:
        _write_ahead_log(draft).unlink(missing_ok=True)
        yield draft
        _write_ahead_log(home.warehouse).unlink(missing_ok=True)  # the old file's log would corrupt the new file


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _published(partitions: PartitionSet) -> str:
    columns = ", ".join(column.name for column in partitions.table.published)
    return f"select {columns} from ({partitions.select}) where {partitions.table.published_rows}"


def _create_table(db: DuckDBPyConnection, home: Home, partitions: PartitionSet) -> None:
    table = partitions.table
    kind = "view" if table is FEATURES else "table"
    db.execute(f"create {kind} {table.name} as {_published(partitions)}")
    meaning = f"{SIMULATED_NOTICE} {table.meaning}" if home.is_simulated else table.meaning
    comments = [f"comment on {kind} {table.name} is {literal(meaning)}"]
    comments += [
        f"comment on column {table.name}.{column.name} is {literal(column.comment)}" for column in table.published
    ]
    db.execute(";".join(comments))
