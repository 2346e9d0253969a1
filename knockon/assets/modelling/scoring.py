"""Fill a month of `predictions` and of `metrics`."""

from collections.abc import Callable
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.modelling.split import stored_days
from knockon.assets.modelling.versions import Version, versions_for
from knockon.assets.schema import FEATURES, FLIGHTS, KEY, METRICS, PREDICTIONS, ROTATIONS
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.files import code_digest, digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition, Slice

Forecaster = Callable[[pa.Table], pa.Table]  # rows of features in, some of the forecast columns out
BATCH_ROWS = 250_000


def score(home: Home, model: str, month: str, load: Callable[[Version], Forecaster]) -> bool:
    """Whether the month was scored anew."""
    partition = Partition(home, PREDICTIONS, month, model)
    with partition.lock():
        features = Slice.trailing(home, FEATURES, month)
        days_of: dict[Version, list[date]] = {}
        for day, version in versions_for(home, model, stored_days(home, month, month)).items():
            days_of.setdefault(version, []).append(day)
        recipe = digest(features.digest, [(version.name, days) for version, days in days_of.items()], PREDICTIONS)
        if partition.is_made_from(recipe) or not (days_of or partition.path.exists()):
            return False
        with connect(home) as db:
            features.bind(db)
            forecasts = [
                batch for version, days in days_of.items() for batch in _forecast(db, version, load(version), days)
            ]
            select = Slice(PREDICTIONS, ()).select
            if forecasts:
                db.register("forecasts", pa.concat_tables(forecasts))
                select += " union all by name select * from forecasts"
            partition.write(db, select, recipe)
    return True


def _forecast(db: DuckDBPyConnection, version: Version, forecaster: Forecaster, days: list[date]) -> list[pa.Table]:
    db.execute("set variable days = ?", [days])
    batches = db.sql("select * from features where flight_date in getvariable('days')").to_arrow_reader(BATCH_ROWS)
    tables = []
    for batch in batches:
        rows = pa.Table.from_batches([batch])
        forecast = forecaster(rows)
        columns = {name: rows[name] for name in (*KEY, "horizon_min", "cutoff_utc")}
        columns |= {name: forecast[name] for name in forecast.column_names}
        columns |= {"model": pa.repeat(version.model, len(rows)), "model_version": pa.repeat(version.name, len(rows))}
        tables.append(pa.table(columns))
    return tables


def measure(home: Home, month: str) -> bool:
    partition = Partition(home, METRICS, month)
    with partition.lock():
        inputs = [Slice.trailing(home, table, month) for table in (PREDICTIONS, FLIGHTS, ROTATIONS)]
        code = code_digest("models/evaluation.py", "sql/modelling/scored_rows.sql")
        recipe = digest([source.digest for source in inputs], METRICS, code)
        if partition.is_made_from(recipe):
            return False
        from knockon.models.evaluation import evaluate

        with connect(home) as db:
            for source in inputs:
                source.bind(db)
            found = []
            for model, horizon in db.execute("select distinct model, horizon_min from predictions").fetchall():
                db.execute("set variable model = ?", [model])
                db.execute("set variable horizon_min = ?", [horizon])
                scored = db.sql(query("modelling/scored_rows")).to_arrow_table()
                for name, rows in (("all", scored), ("headline", scored.filter(~pc.field("is_swapped")))):
                    about = {
                        "month": month,
                        "model": model,
                        "horizon_min": horizon,
                        "slice": name,
                        "flights": len(rows),
                    }
                    found += [about | {"metric": metric, "value": value} for metric, value in evaluate(rows).items()]
            schema = db.sql(Slice(METRICS, ()).select).to_arrow_table().schema
            db.register("measured", pa.Table.from_pylist(found, schema))
            partition.write(db, "select * from measured", recipe)
    return True
