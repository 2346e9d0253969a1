"""Each table is stored as one Parquet file per month, with a stamp beside it.

A stamp holds two hashes: one of the inputs, and one of the output. A partition is rebuilt when the hash of its current
inputs, settings and code version differs from the first. Later steps hash the second, so a rebuild that gives the same
rows causes no further work. It also has the file's checksum, so a damaged file counts as not built.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from duckdb import DuckDBPyConnection
from filelock import FileLock
from pydantic import Field

from knockon.errors import DamagedError
from knockon.months import shift
from knockon.schema import Table
from knockon.storage.database import create_view, literal, scan, typed_rows, with_declared_columns
from knockon.storage.files import (
    atomic_write,
    digest,
    ends_as_parquet,
    file_digest,
    file_identity,
    read_json,
    write_json,
)
from knockon.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

ALL_MONTHS = "all"  # stands for the month in the one partition of a table that is not monthly
PARTITION_NAME = re.compile(rf"(\d{{4}}-\d\d|{ALL_MONTHS})(?:\.([\w-]+))?\.parquet")


@dataclass(frozen=True)
class Stamp:
    input_hash: Annotated[str, Field(alias="recipe")]
    output_hash: Annotated[str, Field(alias="content")]
    rows: int  # as the warehouse has them
    checksum: str = ""  # of the file; format 1 began without it
    size: int = 0
    modified_ns: int = 0
    months: tuple[str, ...] = ()  # the first and last that a table which is not monthly was made from

    def write(self, path: Path) -> None:
        stored = dict(vars(self))
        write_json(path, {"recipe": stored.pop("input_hash"), "content": stored.pop("output_hash")} | stored)


@dataclass(frozen=True)
class Partition:
    home: Home
    table: Table
    month: str
    owner: str = ""  # the model, version or paper whose rows these are, where several share a table

    @property
    def path(self) -> Path:
        return _folder(self.home, self.table) / ".".join(filter(None, (self.month, self.owner, "parquet")))

    @property
    def stamp(self) -> Stamp | None:
        """None if the partition is missing, unfinished or damaged."""
        stamp: Stamp | None = read_json(self._stamp_path, Stamp)
        return stamp if stamp and self.path.exists() and self._matches(stamp) else None

    @property
    def is_damaged(self) -> bool:
        if not self.path.exists():
            return False
        stamp = read_json(self._stamp_path, Stamp)
        # A writer may replace the file at any moment. It removes the stamp first, which the second look shows.
        return not self._matches(stamp) and read_json(self._stamp_path, Stamp) == stamp

    @property
    def remedy(self) -> str:
        return f"run `{self.table.command_for([self.month])}`"

    def _matches(self, stamp: Stamp | None) -> bool:
        """Whether the file is as it was written. It is read only if its time has changed, as it does in a copy."""
        status = self.path.stat()
        if not (stamp and stamp.checksum):
            return ends_as_parquet(self.path)
        if (status.st_size, status.st_mtime_ns) == (stamp.size, stamp.modified_ns):
            return True
        if status.st_size != stamp.size or _checksum(self.path, file_identity(self.path)) != stamp.checksum:
            return False
        if self.home.is_writable:
            with suppress(OSError):
                os.utime(self.path, ns=(status.st_atime_ns, stamp.modified_ns))  # spares later commands the reading
        return True

    @property
    def _stamp_path(self) -> Path:
        return self.path.with_suffix(".json")

    def lock(self) -> FileLock:
        return self.home.lock(f"{self.table.name}-{self.path.stem}")

    def is_up_to_date(self, input_hash: str) -> bool:
        stamp = self.stamp
        return stamp is not None and stamp.input_hash == self._with_signature(input_hash)

    def _with_signature(self, input_hash: str) -> str:
        """Adding the table's code version and columns here means that no step can forget them."""
        return digest(input_hash, self.table.signature)

    def write(
        self,
        db: DuckDBPyConnection,
        rows: str | pa.Table | pa.RecordBatchReader,
        input_hash: str,
        check: Callable[[], None] | None = None,
        months: tuple[str, ...] = (),
    ) -> None:
        """Store the declared columns of a query; or of a table that is already in order; or batches of just those.

        `check` can read the new rows as the view `draft`, and raises to refuse them.
        """
        import pyarrow as pa

        from knockon.storage.parquet import ROW_GROUP, declared_schema

        with atomic_write(self.path) as draft:
            if isinstance(rows, str):
                count, output_hash = self._write_query(db, rows, draft)
                create_view(db, "draft", scan([draft]))
            elif isinstance(rows, pa.Table):
                schema = declared_schema(db, self.table, rows.schema)
                db.register("draft_rows", declared := rows.select(schema.names).cast(schema))
                count, output_hash = self._write_batches(declared.to_reader(ROW_GROUP), draft)
                create_view(db, "draft", "from draft_rows")
            else:
                count, output_hash = self._write_batches(rows, draft)
                create_view(db, "draft", scan([draft]))
            if check:
                check()
            if self.table.published_rows != "true":
                [(count,)] = db.execute(f"select count(*) from draft where {self.table.published_rows}").fetchall()
            checksum, status = file_digest(draft) if isinstance(rows, str) else output_hash, draft.stat()
            # A crash from here on leaves a file with no stamp, which is rebuilt. It never leaves a wrong stamp.
            self._stamp_path.unlink(missing_ok=True)
        hashes = self._with_signature(input_hash), output_hash
        Stamp(*hashes, count, checksum, status.st_size, status.st_mtime_ns, months).write(self._stamp_path)

    def write_tables(
        self, db: DuckDBPyConnection, pieces: Sequence[pa.Table], input_hash: str, months: tuple[str, ...] = ()
    ) -> None:
        """Store rows that were made outside DuckDB. The declared columns that they lack are null."""
        import pyarrow as pa

        if pieces:
            db.register("pieces", pa.concat_tables(pieces, promote_options="permissive"))
        self.write(db, with_declared_columns(self.table, "from pieces" if pieces else ""), input_hash, months=months)

    def write_records(
        self, db: DuckDBPyConnection, records: Sequence[dict[str, Any]], input_hash: str, months: tuple[str, ...] = ()
    ) -> None:
        import pyarrow as pa

        self.write_tables(db, [pa.Table.from_struct_array(pa.array(records))] if records else [], input_hash, months)

    def _write_query(self, db: DuckDBPyConnection, select: str, path: Path) -> tuple[int, str]:
        [(count,)] = db.execute(
            f"copy ({typed_rows(self.table, select)} order by {', '.join(self.table.order)}) "
            f"to {literal(path)} (format parquet, use_tmp_file false)"
        ).fetchall()
        return count, digest(db.execute(f"select sum(hash(stored)) from ({scan([path])}) as stored").fetchall())

    def _write_batches(self, batches: pa.RecordBatchReader, path: Path) -> tuple[int, str]:
        """The batches must come in a fixed order. Hashing the file is then much quicker than hashing its rows."""
        from knockon.storage.parquet import write_parquet

        return write_parquet(batches, path, filtered_by=self.table.key[:1]), file_digest(path)


@dataclass(frozen=True)
class PartitionSet:
    """The stored partitions of one table that a query reads."""

    table: Table
    partitions: tuple[Partition, ...]

    @classmethod
    def of(cls, home: Home, table: Table, first: str | None = None, last: str | None = None) -> PartitionSet:
        """The partitions from the first month to the last, or all of them."""
        folder = _folder(home, table)
        names = sorted(entry.name for entry in os.scandir(folder)) if folder.exists() else []
        found = [match.groups("") for match in map(PARTITION_NAME.fullmatch, names) if match]
        chosen = [(month, owner) for month, owner in found if (first or month) <= month <= (last or month)]
        return cls(table, tuple(Partition(home, table, *each) for each in chosen))

    @classmethod
    def ending(cls, home: Home, table: Table, month: str, months_back: int = 0) -> PartitionSet:
        """A month's partitions, with those of some months before it."""
        return cls.of(home, table, shift(month, -months_back), month)

    def owned_by(self, owner: str) -> PartitionSet:
        return PartitionSet(self.table, tuple(partition for partition in self.partitions if partition.owner == owner))

    @property
    def months(self) -> list[str]:
        return sorted({partition.month for partition in self.partitions})

    @property
    def rows(self) -> int:
        return sum(stamp.rows for partition in self.partitions if (stamp := partition.stamp))

    @property
    def output_hash(self) -> str:
        stamps = {partition.path.name: partition.stamp for partition in self.partitions}
        return digest([(name, stamp.output_hash if stamp else None) for name, stamp in stamps.items()])

    @property
    def select(self) -> str:
        """A query over the rows. It has every declared column, even if there are no files or they are older."""
        return with_declared_columns(self.table, scan(self._intact_paths()) if self.partitions else "")

    def _intact_paths(self) -> list[Path]:
        for partition in self.partitions:
            if partition.is_damaged:
                raise DamagedError(f"{partition.path} is damaged: {partition.remedy}")
        return [partition.path for partition in self.partitions]

    def read(self, columns: Sequence[str], since: date) -> pa.Table:
        """Some columns of the flights from a day on, with text dictionary-encoded. There must be a partition."""
        from knockon.storage.parquet import read_since

        return read_since(self._intact_paths(), columns, since)

    def bind(self, db: DuckDBPyConnection, name: str | None = None) -> None:
        """Make the rows a view, which by default has the table's name."""
        create_view(db, name or self.table.name, self.select)


def bind_months(db: DuckDBPyConnection, home: Home, tables: Sequence[Table], first: str, last: str) -> None:
    for table in tables:
        PartitionSet.of(home, table, first, last).bind(db)


@lru_cache(maxsize=2**14)
def _checksum(path: Path, _identity: object) -> str:
    return file_digest(path)


def _folder(home: Home, table: Table) -> Path:
    return home.tables / table.name
