"""All of a live forecast's flights in one table, as `--out` writes it."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from knockon.live.forecast import LiveForecast
from knockon.schema.live import LIVE_FORECASTS
from knockon.schema.predictions import PREDICTIONS
from knockon.storage.database import (
    connect_without_dagster,
    create_view,
    query,
    typed_columns,
    with_declared_columns,
)


def time_zones_table(live: LiveForecast) -> pa.Table:
    return pa.table({"code": [*live.time_zones], "time_zone": [*live.time_zones.values()]})


def all_flights(live: LiveForecast, predictions: pa.Table, extra_columns: Sequence[str] = ()) -> pa.Table:
    """The columns of LIVE_FORECASTS, then the extra ones of `predictions`, then the user's own."""
    with connect_without_dagster(live.version.home) as db:
        pieces = [predictions, live.arrivals, live.stopped]
        db.register("pieces", pa.concat_tables(pieces, promote_options="permissive"))
        db.register("time_zones", time_zones_table(live))
        create_view(db, "forecasts", with_declared_columns(PREDICTIONS, "from pieces"))
        timed = db.sql(with_declared_columns(LIVE_FORECASTS, f"({query('live/forecast_times')})"))
        columns = ", ".join([typed_columns(LIVE_FORECASTS), *extra_columns, "source_row"])
        rows = timed.project(columns).order(", ".join(LIVE_FORECASTS.order)).to_arrow_table()
    source_rows, rows = rows["source_row"], rows.drop_columns("source_row")
    for name in live.own_columns.column_names:
        values = live.own_columns[name].take(source_rows)
        while name.lower() in map(str.lower, rows.column_names):
            name = f"file_{name}"
        rows = rows.append_column(name, pc.if_else(pc.equal(values, ""), None, values))
    return rows
