"""Build a month of tables that are derived from other tables, if it is out of date."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.months import shift
from knockon.schema import Table
from knockon.schema.expectations import EXPECTATIONS
from knockon.sources.airports import AIRPORTS_VERSION, airports_table
from knockon.storage.database import connect, create_tables, query, span_of_month
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import ALL_MONTHS, Partition, PartitionSet
from knockon.storage.validation import validate

DEPENDENT_MONTHS = 2  # features read the month before of airport_status, which reads the month before that
_BUILD_ROWS_LOCK = threading.Lock()  # `build_rows` takes most of the memory, so only one month runs it at a time


@dataclass(frozen=True)
class Derivation:
    tables: tuple[Table, ...]
    inputs: Mapping[Table, int]  # each with how many earlier months are read; the first decides which months exist
    queries: tuple[str, ...] = ()  # run in order; one that is named after one of `tables` is stored as that table
    settings: tuple[str, ...] = ()  # the queries get these as variables
    # The fixed lists that the queries read, by name.
    lists: Mapping[str, Callable[[], pa.Table]] = field(default_factory=lambda: {"airports": airports_table})
    # For a first table that is not the result of one query: makes its rows after the queries have run.
    build_rows: Callable[[DuckDBPyConnection], pa.RecordBatchReader] | None = None
    # For tables that need no query: for each in turn, what makes its rows from the first input and the month.
    build_tables: tuple[Callable[[PartitionSet, str], pa.Table], ...] = ()

    def affected_months(self, home: Home, months: list[str]) -> list[str]:
        return with_dependent_months(home, next(iter(self.inputs)), months)

    def is_up_to_date(self, home: Home, month: str) -> bool:
        input_hash = self._input_hash(home, month)
        return all(Partition(home, table, month).is_up_to_date(input_hash) for table in self.tables)

    def _stored_inputs(self, home: Home, month: str) -> list[PartitionSet]:
        return [
            PartitionSet.of(home, table) if month == ALL_MONTHS else PartitionSet.ending(home, table, month, back)
            for table, back in self.inputs.items()
        ]

    def _variables(self, home: Home, month: str) -> dict[str, Any]:
        settings = {name: getattr(home.settings, name) for name in self.settings}
        return settings if month == ALL_MONTHS else settings | span_of_month(month)

    def _input_hash(self, home: Home, month: str) -> str:
        hashes = [stored.output_hash for stored in self._stored_inputs(home, month)]
        return digest(hashes, self._variables(home, month), AIRPORTS_VERSION)

    @contextmanager
    def connect(self, home: Home, month: str) -> Iterator[DuckDBPyConnection]:
        """A connection with all that the month's queries read."""
        with connect(home, **self._variables(home, month)) as db:
            for name, listed in self.lists.items():
                db.register(name, listed())
            for stored in self._stored_inputs(home, month):
                stored.bind(db)
            yield db

    def build(self, home: Home, month: str) -> bool:
        """Returns whether the month was rebuilt."""
        partitions = {table.name: Partition(home, table, month) for table in self.tables}
        first = partitions[self.tables[0].name]
        with first.lock():
            if self.is_up_to_date(home, month):
                return False
            # The hash comes first, so inputs that another run changes meanwhile leave the month stale, not wrong.
            input_hash = self._input_hash(home, month)
            inputs = self._stored_inputs(home, month)
            with self.connect(home, month) as db:
                for name in self.queries:
                    if partition := partitions.get(Path(name).name):
                        _store(db, partition, query(name), input_hash)
                    else:
                        create_tables(db, name)
                for target, build_table in zip(partitions.values(), self.build_tables, strict=False):
                    _store(db, target, build_table(inputs[0], month), input_hash)
                if self.build_rows:
                    # The lock is released after the last row, so that the next month starts during this one's checks.
                    with ExitStack() as lock:
                        lock.enter_context(_BUILD_ROWS_LOCK)
                        _store(db, first, _calling_at_end(self.build_rows(db), lock.close), input_hash)
        return True


def with_dependent_months(home: Home, table: Table, months: list[str]) -> list[str]:
    """The table's stored months among these, and the later ones that read them.

    Because those are rebuilt too, months can arrive in any order and give the same tables.
    """
    affected = {shift(month, ahead) for month in months for ahead in range(DEPENDENT_MONTHS + 1)}
    return [month for month in PartitionSet.of(home, table).months if month in affected]


def _calling_at_end(rows: pa.RecordBatchReader, action: Callable[[], None]) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        yield from rows
        action()

    return pa.RecordBatchReader.from_batches(rows.schema, batches())


def _store(
    db: DuckDBPyConnection, partition: Partition, rows: str | pa.Table | pa.RecordBatchReader, input_hash: str
) -> None:
    """Write the partition, and make it a view for the later queries."""
    check = partial(validate, db, partition) if partition.table.name in EXPECTATIONS else None
    partition.write(db, rows, input_hash, check)
    PartitionSet(partition.table, (partition,)).bind(db)
