"""Fill a month of `predictions` and of `metrics`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from knockon.assets.modelling.versions import Version, versions_by_days
from knockon.assets.schema import FLIGHTS, METRICS, PREDICTIONS, ROTATIONS, Table
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.files import code_digest, digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition, Slice


@dataclass(frozen=True)
class Scorer:
    model: str
    tables: tuple[Table, ...]  # predictions, and any that come with them
    # Yields pieces of those tables for some days of a month. The model's name and version are added here.
    forecast: Callable[[Version, str, list[date]], Iterator[tuple[pa.Table, ...]]]
    digest_inputs: Callable[[Version, str], str]


def score(home: Home, scorer: Scorer, month: str) -> bool:
    """Whether the month was scored anew."""
    partitions = [Partition(home, table, month, scorer.model) for table in scorer.tables]
    with partitions[0].lock():
        days_of = versions_by_days(home, scorer.model, month)
        plan = [(version.name, days, scorer.digest_inputs(version, month)) for version, days in days_of.items()]
        recipe = digest(plan, scorer.tables)
        if all(partition.is_made_from(recipe) for partition in partitions) or not (plan or partitions[0].path.exists()):
            return False
        pieces = [
            [_signed(piece, version) for piece in results]
            for version, days in days_of.items()
            for results in scorer.forecast(version, month, days)
        ]
        with connect(home) as db:
            for index, partition in enumerate(partitions):
                partition.write_rows(db, [results[index] for results in pieces], recipe)
    return True


def _signed(rows: pa.Table, version: Version) -> pa.Table:
    for name, value in (("model", version.model), ("model_version", version.name)):
        rows = rows.append_column(name, pa.repeat(value, rows.num_rows).dictionary_encode())
    return rows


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
            partition.write_rows(db, [pa.Table.from_pylist(found)] if found else [], recipe)
    return True
