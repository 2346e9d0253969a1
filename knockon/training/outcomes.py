"""Setting rows and forecasts beside what happened."""

from collections.abc import Iterable, Iterator
from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.models.target import Target
from knockon.months import month_of
from knockon.schema import FLIGHTS, PREDICTIONS, ROTATIONS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.database import (
    connect,
    create_view,
    create_views,
    fetch_table,
    set_variables,
    with_declared_columns,
)
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet, bind_months


def bind_outcomes(db: DuckDBPyConnection, target: Target) -> None:
    """Make the view `outcomes`: the view `flights`, with the target's delay as `delay_min`."""
    set_variables(db, target_delay=target.delay_column, target_time=target.time_column)
    create_views(db, "training/outcomes")


def scored_rows(db: DuckDBPyConnection, model: str, horizon_min: int) -> pa.Table:
    return fetch_table(db, "training/scored_rows", model=model, horizon_min=horizon_min)


def with_outcomes(
    home: Home, target: Target, days: tuple[date, date], forecasts: Iterable[tuple[str, pa.Table]]
) -> Iterator[tuple[str, pa.Table]]:
    """Each named set of forecasts, in the columns that evaluation reads. Nothing is stored."""
    with connect(home) as db:
        bind_months(db, home, (FLIGHTS, ROTATIONS), month_of(days[0]), month_of(days[1]))
        PartitionSet.of(home, EXTREME_EVENTS).bind(db)
        bind_outcomes(db, target)
        for name, rows in forecasts:
            db.register("forecasts", rows.append_column("model", pa.repeat(name, rows.num_rows)))
            create_view(db, "predictions", with_declared_columns(PREDICTIONS, "from forecasts"))
            horizons = sorted(rows["horizon_min"].unique().to_pylist())
            yield name, pa.concat_tables(scored_rows(db, name, horizon) for horizon in horizons)
