"""Fill a month of `predictions`."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from knockon.assets.modelling.versions import Version, versions_by_days
from knockon.assets.schema import Table
from knockon.assets.storage.engine import connect
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Partition


@dataclass(frozen=True)
class Scorer:
    model: str
    tables: tuple[Table, ...]  # predictions, and any that come with them
    # Yields pieces of those tables for some days of a month. The model's name and version are added here.
    forecast: Callable[[Version, str, list[date]], Iterator[tuple[pa.Table, ...]]]
    digest_inputs: Callable[[Version, str], str]
    prepare: Callable[[Version], None] = lambda _: None  # builds what a version needs before it can forecast


def score(home: Home, scorer: Scorer, month: str) -> bool:
    """Whether the month was scored anew."""
    partitions = [Partition(home, table, month, scorer.model) for table in scorer.tables]
    with partitions[0].lock():
        days_of = versions_by_days(home, scorer.model, month)
        plan = [(version.name, days, scorer.digest_inputs(version, month)) for version, days in days_of.items()]
        recipe = digest(plan, [table.signature for table in scorer.tables])
        if all(partition.is_made_from(recipe) for partition in partitions) or not (plan or partitions[0].path.exists()):
            return False
        pieces = [
            [signed(piece, version) for piece in results]
            for version, days in days_of.items()
            for results in scorer.forecast(version, month, days)
        ]
        with connect(home) as db:
            for index, partition in enumerate(partitions):
                partition.write_rows(db, [results[index] for results in pieces], recipe)
    return True


def signed(rows: pa.Table, version: Version) -> pa.Table:
    for name, value in (("model", version.model), ("model_version", version.name)):
        rows = rows.append_column(name, pa.repeat(value, rows.num_rows).dictionary_encode())
    return rows


def share_cores() -> None:
    """OpenMP's idle threads spin, so XGBoost all but stalls beside another run. Call this before importing it."""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
