"""How many rows a new edition of a month adds, changes and removes."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from knockon.storage.database import create_view, fetch_rows, typed_rows, with_declared_columns
from knockon.storage.partitions import Partition, PartitionSet

RELATIVE_COLUMNS = {"is_anomaly"}  # these depend on the month's other rows, so they change when no source has


@dataclass(frozen=True)
class RowChanges:
    added: int = 0
    changed: int = 0
    removed: int = 0
    stored: int = 0  # how many rows there were before

    @property
    def counts(self) -> dict[str, int]:
        return {"added": self.added, "changed": self.changed, "removed": self.removed}

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.counts.items())


def compare_with_stored(db: DuckDBPyConnection, partition: Partition) -> RowChanges:
    """Compare the view `draft` with the partition, by key. A damaged partition counts as empty."""
    table = partition.table
    if not partition.path.exists() or partition.is_damaged:
        return RowChanges(added=db.execute(f"select count(*) from draft where {table.published_rows}").fetchall()[0][0])
    values = ", ".join(column.name for column in table.published if column.name not in RELATIVE_COLUMNS)
    sides = {"draft": with_declared_columns(table, "from draft"), "stored": PartitionSet(table, (partition,)).select}
    for side, select in sides.items():
        hashes = f"hash({', '.join(table.key)}) as key_hash, hash({values}) as row_hash"
        rows = f"({typed_rows(table, select)}) where {table.published_rows}"
        create_view(db, f"{side}_hashes", f"select {hashes} from {rows}")
    return RowChanges(*fetch_rows(db, "checks/row_changes")[0])
