"""The tables that are SQL over other tables: what each reads, and how many months back."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.checks.rules import CROSS_CHECKS
from knockon.assets.checks.suites import audit
from knockon.assets.features import rows as features
from knockon.assets.months import shift
from knockon.assets.schema import (
    AIRPORT_STATUS,
    EXTREME_EVENTS,
    FEATURES,
    FLIGHTS,
    QUALITY_WARNINGS,
    REJECTED_FLIGHTS,
    ROTATIONS,
    WEATHER,
    WEATHER_HOURLY,
    Table,
    marts,
)
from knockon.assets.sources.airports import airports_digest, airports_table
from knockon.assets.storage.engine import connect, query, run_steps
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import WHOLE, Partition, Slice

_FINISHING = threading.Lock()  # making the rows takes most of the memory, so months overlap only before and after


@dataclass(frozen=True)
class Derivation:
    tables: tuple[Table, ...]
    look_back: Mapping[Table, int]  # the first input decides which months exist
    steps: tuple[str, ...]  # one that is named after a table is stored as that table
    settings: tuple[str, ...] = ()  # those that the queries read
    macros: tuple[str, ...] = ()
    # For a table that is not one query's: what makes its rows after the steps, and the files that hold its logic.
    finish: Callable[[DuckDBPyConnection], pa.RecordBatchReader] | None = None

    @property
    def table(self) -> Table:
        return self.tables[0]

    def affected(self, home: Home, months: list[str]) -> list[str]:
        return in_reach(home, next(iter(self.look_back)), months)

    def build(self, home: Home, month: str) -> bool:
        """Whether the month was rebuilt."""
        partitions = {table.name: Partition(home, table, month) for table in self.tables}
        with partitions[self.table.name].lock():
            inputs = [
                Slice.of(home, table) if month == WHOLE else Slice.trailing(home, table, month, back)
                for table, back in self.look_back.items()
            ]
            variables = {"month": month} | {name: getattr(home.settings, name) for name in self.settings}
            signatures = [table.signature for table in self.tables]
            recipe = digest([source.digest for source in inputs], variables, signatures, airports_digest())
            if all(partition.is_made_from(recipe) for partition in partitions.values()):
                return False
            with connect(home, **variables) as db:
                db.register("airports", airports_table())
                for source in inputs:
                    source.bind(db)
                for name in self.macros:
                    db.execute(query(name))
                for step in self.steps:
                    if partition := partitions.get(Path(step).name):
                        _store(db, partition, query(step), recipe)
                    else:
                        run_steps(db, step)
                if self.finish:
                    with ExitStack() as turn:
                        turn.enter_context(_FINISHING)
                        _store(db, partitions[self.table.name], _followed_by(self.finish(db), turn.close), recipe)
        return True


def _followed_by(rows: pa.RecordBatchReader, action: Callable[[], None]) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        yield from rows
        action()

    return pa.RecordBatchReader.from_batches(rows.schema, batches())


def _store(db: DuckDBPyConnection, partition: Partition, rows: str | pa.RecordBatchReader, recipe: str) -> None:
    partition.write(db, rows, recipe, partial(audit, db, partition) if partition.table.name in CROSS_CHECKS else None)
    Slice(partition.table, (partition,)).bind(db)


def in_reach(home: Home, table: Table, months: list[str]) -> list[str]:
    """The stored months among these and the ones that look back into them, so that any order gives the same tables."""
    reach = {shift(month, ahead) for month in months for ahead in range(REACH_MONTHS + 1)}
    return [month for month in Slice.of(home, table).months if month in reach]


def _features(*steps: str) -> tuple[str, ...]:
    return tuple(f"features/{step}" for step in steps)


def _marts(*steps: str) -> tuple[str, ...]:
    return tuple(f"marts/{step}" for step in steps)


REACH_MONTHS = 2  # features look back one month into airport_status, which looks back one itself
GAPS = ("weather_hours", "weather_gaps")
FEATURE_STEPS = _features(*GAPS, "legs", "follow_ons", "crowds", "chained")

MONTHLY = (
    Derivation((WEATHER_HOURLY,), {WEATHER: 0}, _features(*GAPS, "weather_hourly")),
    Derivation((ROTATIONS, AIRPORT_STATUS), {FLIGHTS: 1}, _features("legs", "rotations", "airport_status")),
    Derivation(
        (FEATURES,),
        {FLIGHTS: 1, AIRPORT_STATUS: 1, WEATHER: 0},
        FEATURE_STEPS,
        ("horizons_min",),
        finish=features.feature_rows,
    ),
    Derivation(
        (QUALITY_WARNINGS,), {FLIGHTS: 1, REJECTED_FLIGHTS: 0, ROTATIONS: 1, WEATHER: 1}, _marts("quality_warnings")
    ),
    Derivation(
        (marts.PROPAGATION, marts.DELAY_ORIGINS, marts.AIRPORT_ROLES, marts.ABSORPTION),
        {FLIGHTS: 1, ROTATIONS: 1, WEATHER_HOURLY: 1},
        _marts("turns", "split_delays", "traces", "propagation", "delay_origins", "airport_roles", "absorption"),
        ("buffers_absorb",),
        _marts("macros"),
    ),
    Derivation(
        (marts.DAILY_CARRIERS, marts.DAILY_AIRPORTS, marts.DAILY_ROUTES),
        {FLIGHTS: 0},
        _marts("daily_sums", "daily_carriers", "daily_airports", "daily_routes"),
    ),
)
EVENTS = Derivation(
    (EXTREME_EVENTS, marts.EVENT_COSTS),
    {FLIGHTS: 0, WEATHER: 0, marts.DAILY_CARRIERS: 0},
    _marts("extreme_events", "event_costs"),
    ("delay_minute_usd", "cancellation_usd"),
)
