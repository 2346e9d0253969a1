"""The features of a live forecast, from the pipeline's own queries. A backtest gets its features here too."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.features import airport_status
from knockon.features.derived_tables import FEATURE_SETTINGS, FLIGHT_QUERIES, LEGS_QUERY, WEATHER_QUERIES
from knockon.features.feature_rows import features_at
from knockon.live.weather import LiveWeather
from knockon.sources.airports import airports_table
from knockon.storage.arrow_columns import minutes_of
from knockon.storage.database import (
    connect_without_dagster,
    create_tables,
    create_views,
    fetch_rows,
    fetch_table,
    query,
    second_connection,
    set_variables,
)
from knockon.storage.home import Home


@contextmanager
def connect_at(home: Home, as_of: datetime) -> Iterator[DuckDBPyConnection]:
    settings = {name: getattr(home.settings, name) for name in FEATURE_SETTINGS}
    with connect_without_dagster(home, as_of=as_of, **settings) as db:
        db.from_arrow(airports_table()).create("airports")  # a copy, to which cleaning adds a file's unlisted airports
        yield db


def live_features(
    db: DuckDBPyConnection, as_of: datetime, cutoffs_query: str, weather: LiveWeather
) -> tuple[pa.Table, pa.Table]:
    """The rows at the query's cutoffs, and those of the past flights that give the logit offset."""
    create_tables(db, LEGS_QUERY)
    db.sql(query(cutoffs_query)).create("wanted_cutoffs")
    create_views(db, "training/recent_outcomes")
    create_tables(db, "live/offset_cutoffs")
    [(first_cutoff,)] = fetch_rows(db, "live/first_cutoff")
    set_variables(db, first_cutoff=first_cutoff)
    since = datetime.fromtimestamp(60 * first_cutoff, UTC).replace(tzinfo=None)
    departures = db.table("flights").project(", ".join(airport_status.COLUMNS)).to_arrow_table()
    # These queries are too small to fill both cores, so the weather's run beside those of the flights.
    with ThreadPoolExecutor(2) as pool, second_connection(db) as weather_db:
        weather_tables = pool.submit(_make_weather_tables, weather, weather_db, since, as_of)
        status = pool.submit(airport_status.status_rows, departures, since.date() - timedelta(days=1), time_zones(db))
        create_tables(db, *FLIGHT_QUERIES)
        weather_tables.result()
    db.register("airport_status", status.result())

    features = features_at(db, "live/all_cutoffs").read_all()
    keys = {"leg_id": features["leg_id"], "cutoff": minutes_of(features["cutoff_utc"]).astype(np.int32)}
    db.register("feature_keys", pa.table(keys | {"position": np.arange(features.num_rows)}))
    return _beside(features, fetch_table(db, "live/forecast_rows")), _beside(
        features, fetch_table(db, "live/offset_rows")
    )


def _make_weather_tables(weather: LiveWeather, db: DuckDBPyConnection, since: datetime, as_of: datetime) -> None:
    weather.load(db, since, as_of)
    create_tables(db, *WEATHER_QUERIES)


def time_zones(db: DuckDBPyConnection) -> dict[str, str]:
    return dict(db.table("airports").project("code, time_zone").fetchall())


def _beside(features: pa.Table, rows: pa.Table) -> pa.Table:
    """The features that `position` points at, beside the other columns. They bypass DuckDB, which would copy them."""
    chosen, others = features.take(rows["position"]).combine_chunks(), rows.drop_columns("position")
    columns = [each.cast(pa.string()) if pa.types.is_dictionary(each.type) else each for each in chosen.columns]
    return pa.table([*columns, *others.columns], [*chosen.column_names, *others.column_names])
