"""Fill a month of `metrics`, `importances` and `drift`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.models.slices import measure_slices
from knockon.schema import FLIGHTS, PREDICTIONS, ROTATIONS
from knockon.schema.evaluation import DRIFT, IMPORTANCES, METRICS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.database import connect, fetch_rows, span_of_month
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.drift import find_drift
from knockon.training.outcomes import bind_outcomes, scored_rows
from knockon.training.registry import MODELS
from knockon.training.versions import Version

METRIC_TABLES = (METRICS, IMPORTANCES, DRIFT)

Row = dict[str, Any]


def measure(home: Home, month: str) -> bool:
    """Returns whether the month was measured again."""
    partitions = [Partition(home, table, month) for table in METRIC_TABLES]
    with partitions[0].lock(), connect(home, **span_of_month(month), horizons_min=home.settings.horizons_min) as db:
        inputs = [PartitionSet.ending(home, table, month) for table in (PREDICTIONS, FLIGHTS, ROTATIONS)]
        for stored in (*inputs, PartitionSet.of(home, EXTREME_EVENTS)):
            stored.bind(db)
        input_hash = digest([stored.output_hash for stored in inputs], fetch_rows(db, "training/span_events"))
        if all(partition.is_up_to_date(input_hash) for partition in partitions):
            return False
        versions, metrics = [], []
        for model, version_names, horizons_min in fetch_rows(db, "training/scored_versions"):
            versions += [Version(home, model, name) for name in version_names]
            metrics += _metrics(db, model, horizons_min)
        importances = [row for version in versions for row in _importances(version)]
        drift = find_drift(db, month, versions, metrics)
        for partition, rows in zip(partitions, (metrics, importances, drift), strict=True):
            pieces = [pa.Table.from_pylist([row | {"month": month} for row in rows])] if rows else []
            partition.write_tables(db, pieces, input_hash)
    return True


def _metrics(db: DuckDBPyConnection, model: str, horizons_min: list[int]) -> list[Row]:
    target = MODELS[model].target
    bind_outcomes(db, target)
    return [
        {"model": model, "horizon_min": horizon, "slice": name, "flights": flights, "metric": metric} | asdict(estimate)
        for horizon in horizons_min
        for name, flights, estimates in measure_slices(scored_rows(db, model, horizon), target)
        for metric, estimate in estimates.items()
    ]


def _importances(version: Version) -> Iterator[Row]:
    for part, figures in version.training_figures().items():
        gains = figures.get("gain", {})
        if total := sum(gains.values()):
            labels = {"model": version.model, "model_version": version.name, "part": part}
            yield from (labels | {"input": name, "share": gain / total} for name, gain in gains.items())
