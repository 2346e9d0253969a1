"""One Parquet file per table and month, with a stamp that says what it was made from.

A partition is up to date when its stamp's recipe equals the digest of today's code, settings and inputs. A rebuild
that gives the same content leaves the recipes downstream as they were, so the work stops there.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection
from filelock import FileLock

from knockon.assets.months import shift
from knockon.assets.schema import Table
from knockon.assets.storage.engine import literal, rows_of, save_quickly, scan, typed
from knockon.assets.storage.files import digest, read_json, replacing, write_json
from knockon.assets.storage.home import Home

if TYPE_CHECKING:
    import pyarrow as pa

WHOLE = "all"  # the one partition of a table that is not monthly


@dataclass(frozen=True)
class Stamp:
    recipe: str
    content: str
    rows: int


@dataclass(frozen=True)
class Partition:
    home: Home
    table: Table
    month: str
    model: str = ""  # each model writes its own share of a month's predictions

    @property
    def path(self) -> Path:
        return _folder(self.home, self.table) / ".".join(filter(None, (self.month, self.model, "parquet")))

    @property
    def stamp(self) -> Stamp | None:
        stored = read_json(self.path.with_suffix(".json"))
        return Stamp(**stored) if stored and self.path.exists() else None

    def lock(self) -> FileLock:
        return self.home.lock(f"{self.table.name}-{self.path.stem}")

    def is_made_from(self, recipe: str) -> bool:
        stamp = self.stamp
        return stamp is not None and stamp.recipe == recipe

    def write(
        self,
        db: DuckDBPyConnection,
        rows: "str | pa.RecordBatchReader",
        recipe: str,
        audit: Callable[[], None] | None = None,
    ) -> None:
        """Store the declared columns of a query, or batches that have just those.

        `audit` sees them as the view `draft`, and raises to refuse them.
        """
        with replacing(self.path) as draft:
            count = (
                self._save(db, rows, draft) if isinstance(rows, str) else save_quickly(rows, draft, self.table.key[:1])
            )
            if audit:
                db.execute(f"create or replace view draft as {scan([draft])}")
                audit()
            # Features are too large to sort or to hash, and nothing is gained by it: their recipe names them.
            hashed = f"select sum(hash(stored)) from ({scan([draft])}) as stored"
            stamp = Stamp(recipe, digest(db.execute(hashed).fetchall()) if self.table.order else recipe, count)
            # A crash from here on leaves a file with no stamp, which is rebuilt; never one with a wrong stamp.
            self.path.with_suffix(".json").unlink(missing_ok=True)
        write_json(self.path.with_suffix(".json"), asdict(stamp))

    def _save(self, db: DuckDBPyConnection, select: str, path: Path) -> int:
        order = ", ".join(self.table.order or self.table.key)
        [(rows,)] = db.execute(
            f"copy (select {typed(self.table)} from ({select}) order by {order}) "
            f"to {literal(path)} (format parquet, use_tmp_file false)"
        ).fetchall()
        return int(rows)

    def write_rows(self, db: DuckDBPyConnection, pieces: Sequence["pa.Table"], recipe: str) -> None:
        """Store rows that were made outside DuckDB. The declared columns that they lack are null."""
        import pyarrow as pa

        select = rows_of(self.table, [])
        if pieces:
            db.register("pieces", pa.concat_tables(pieces))
            select += " union all by name select * from pieces"
        self.write(db, select, recipe)


@dataclass(frozen=True)
class Slice:
    """The stored partitions of one table that a query reads."""

    table: Table
    partitions: tuple[Partition, ...]

    @classmethod
    def of(cls, home: Home, table: Table, first: str = "", last: str = "~") -> "Slice":
        stored = (
            Partition(home, table, *path.stem.split(".")) for path in sorted(_folder(home, table).glob("*.parquet"))
        )
        return cls(table, tuple(partition for partition in stored if first <= partition.month <= last))

    @classmethod
    def trailing(cls, home: Home, table: Table, month: str, look_back: int = 0) -> "Slice":
        return cls.of(home, table, shift(month, -look_back), month)

    def by(self, model: str) -> "Slice":
        return Slice(self.table, tuple(partition for partition in self.partitions if partition.model == model))

    @property
    def months(self) -> list[str]:
        return sorted({partition.month for partition in self.partitions})

    @property
    def rows(self) -> int:
        return sum(stamp.rows for partition in self.partitions if (stamp := partition.stamp))

    @property
    def digest(self) -> str:
        return digest([(part.path.name, (stamp := part.stamp) and stamp.content) for part in self.partitions])

    @property
    def select(self) -> str:
        return rows_of(self.table, [partition.path for partition in self.partitions])

    def bind(self, db: DuckDBPyConnection) -> None:
        db.execute(f"create or replace view {self.table.name} as {self.select}")


def _folder(home: Home, table: Table) -> Path:
    return home.root / "tables" / table.name
