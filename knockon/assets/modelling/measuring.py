"""Fill a month of `metrics`, `importances` and `drift`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import date
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.modelling import drift
from knockon.assets.modelling.versions import Version
from knockon.assets.months import first_day, last_day, month_of
from knockon.assets.schema import EXTREME_EVENTS, FLIGHTS, METRICS, PREDICTIONS, ROTATIONS
from knockon.assets.schema.evaluation import DRIFT, IMPORTANCES
from knockon.assets.storage.engine import connect, query, rows_of, set_variables
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition, Slice

TABLES = (METRICS, IMPORTANCES, DRIFT)


def measure(home: Home, month: str) -> bool:
    """Whether the month was measured anew."""
    partitions = [Partition(home, table, month) for table in TABLES]
    with partitions[0].lock(), connect(home, month=month, horizons_min=home.settings.horizons_min) as db:
        inputs = [Slice.trailing(home, table, month) for table in (PREDICTIONS, FLIGHTS, ROTATIONS)]
        for source in (*inputs, Slice.of(home, EXTREME_EVENTS)):
            source.bind(db)
        events = db.execute(
            "select first_day, last_day from extreme_events where last_day >= ? and first_day <= ? order by all",
            [first_day(month), last_day(month)],
        ).fetchall()
        recipe = digest([source.digest for source in inputs], events, [table.signature for table in TABLES])
        if all(partition.is_made_from(recipe) for partition in partitions):
            return False
        used = db.execute("select distinct model, model_version from predictions order by all").fetchall()
        versions, metrics = [Version(home, *names) for names in used], list(_metrics(db))
        importances = [row for version in versions for row in _importances(version)]
        for partition, rows in zip(
            partitions, (metrics, importances, drift.find(db, month, versions, metrics)), strict=True
        ):
            pieces = [pa.Table.from_pylist([row | {"month": month} for row in rows])] if rows else []
            partition.write_rows(db, pieces, recipe)
    return True


def scored_rows(db: DuckDBPyConnection, model: str, horizon_min: int) -> pa.Table:
    """From the views `predictions`, `flights`, `rotations` and `extreme_events`."""
    set_variables(db, model=model, horizon_min=horizon_min)
    return db.sql(query("modelling/scored_rows")).to_arrow_table()


def beside_outcomes(
    home: Home, days: tuple[date, date], forecasts: Iterable[tuple[str, pa.Table]]
) -> Iterator[tuple[str, pa.Table]]:
    """The view `predictions` exists only in this connection. Nothing here reaches the stored table."""
    with connect(home) as db:
        for source in (
            *(Slice.of(home, table, *map(month_of, days)) for table in (FLIGHTS, ROTATIONS)),
            Slice.of(home, EXTREME_EVENTS),
        ):
            source.bind(db)
        for name, rows in forecasts:
            db.register("forecasts", rows)
            db.execute(
                f"create or replace view predictions as {rows_of(PREDICTIONS, [])} union all by name "
                "select *, 'contender' as model from forecasts"
            )
            horizons = sorted(rows["horizon_min"].unique().to_pylist())
            yield name, pa.concat_tables(scored_rows(db, "contender", horizon) for horizon in horizons)


def _metrics(db: DuckDBPyConnection) -> Iterator[dict[str, Any]]:
    from knockon.models.slices import measure_slices

    for model, horizon in db.execute("select distinct model, horizon_min from predictions").fetchall():
        for name, flights, found in measure_slices(scored_rows(db, model, horizon)):
            about = {"model": model, "horizon_min": horizon, "slice": name, "flights": flights}
            yield from (about | {"metric": metric} | asdict(value) for metric, value in found.items())


def _importances(version: Version) -> Iterator[dict[str, Any]]:
    for part, about in version.parts().items():
        total = sum((gains := about.get("gain", {})).values())
        for name, gain in gains.items() if total else ():
            yield {
                "model": version.model,
                "model_version": version.name,
                "part": part,
                "input": name,
                "share": gain / total,
            }
