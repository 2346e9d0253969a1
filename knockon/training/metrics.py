"""Fill a month of `metrics` and `importances`."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from typing import Any

import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.models.slices import measure_slices
from knockon.months import month_of
from knockon.schema import FLIGHTS, PREDICTIONS, ROTATIONS
from knockon.schema.evaluation import IMPORTANCES, METRICS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.database import connect, connect_without_dagster, fetch_rows
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet, bind_months
from knockon.training.outcomes import bind_outcomes, scored_rows
from knockon.training.registry import MODELS
from knockon.training.versions import Version

METRIC_TABLES = (METRICS, IMPORTANCES)
INPUT_TABLES = (PREDICTIONS, FLIGHTS, ROTATIONS)

Row = dict[str, Any]
Period = tuple[date, date]


def measure(home: Home, month: str) -> bool:
    """Returns whether the month was measured again."""
    partitions = [Partition(home, table, month) for table in METRIC_TABLES]
    with partitions[0].lock():
        events = stored_events(home)
        if is_up_to_date(home, month, events):
            return False
        input_hash = _input_hash(home, month, events)
        with connect(home) as db:
            bind_months(db, home, INPUT_TABLES, month, month)
            PartitionSet.of(home, EXTREME_EVENTS).bind(db)
            versions, metrics = [], list[Row]()
            for model, version_names, horizons_min in fetch_rows(db, "training/scored_versions"):
                versions += [Version(home, model, name) for name in version_names]
                metrics += _metrics(db, model, horizons_min)
            importances = [row for version in versions for row in _importances(version)]
            for partition, rows in zip(partitions, (metrics, importances), strict=True):
                partition.write_records(db, [row | {"month": month} for row in rows], input_hash)
    return True


def is_up_to_date(home: Home, month: str, events: list[Period]) -> bool:
    input_hash = _input_hash(home, month, events)
    return all(Partition(home, table, month).is_up_to_date(input_hash) for table in METRIC_TABLES)


def stored_events(home: Home) -> list[Period]:
    with connect_without_dagster(home) as db:
        PartitionSet.of(home, EXTREME_EVENTS).bind(db)
        return fetch_rows(db, "training/event_days")


def _input_hash(home: Home, month: str, events: list[Period]) -> str:
    """Another month can make or unmake an event in this one, by changing what counts as an ordinary day."""
    overlapping = [(first, last) for first, last in events if month_of(first) <= month <= month_of(last)]
    return digest([PartitionSet.ending(home, table, month).output_hash for table in INPUT_TABLES], overlapping)


def _metrics(db: DuckDBPyConnection, model: str, horizons_min: list[int]) -> Iterator[Row]:
    for target in MODELS[model].targets:
        bind_outcomes(db, target)
        for horizon in horizons_min:
            scored = scored_rows(db, model, horizon)
            if target is not MODELS[model].target:
                scored = scored.filter(pc.field(target.p_late).is_valid()).drop_columns("p_cancel")
            for name, flights, estimates in measure_slices(scored, target):
                labels = {"model": model, "horizon_min": horizon, "slice": name, "flights": flights}
                yield from (labels | {"metric": target.prefix + key} | asdict(each) for key, each in estimates.items())


def _importances(version: Version) -> Iterator[Row]:
    for part, figures in version.training_figures().items():
        gains = figures.get("gain", {})
        if total := sum(gains.values()):
            labels = {"model": version.model, "model_version": version.name, "part": part}
            yield from (labels | {"input": name, "share": gain / total} for name, gain in gains.items())
