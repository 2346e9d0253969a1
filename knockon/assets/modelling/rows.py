"""The rows that models learn from."""

from collections.abc import Iterator
from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.modelling.split import Split
from knockon.assets.months import month_of
from knockon.assets.schema import FEATURES, FLIGHTS, ROTATIONS
from knockon.assets.schema.features import INPUTS
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.models.inputs import is_late

# The only columns that a model is offered. Labels ride along in the same rows, and are never among them.
OFFERED = ("carrier", "origin", "dest", "horizon_min", *(column.name for column in INPUTS))
BATCH_ROWS = 250_000
FEWEST_OF_A_CLASS = 10
MOST_VALIDATION_ROWS = 500_000


def stream(db: DuckDBPyConnection, select: str) -> Iterator[pa.Table]:
    return (pa.Table.from_batches([batch]) for batch in db.sql(select).to_arrow_reader(BATCH_ROWS))


def training_rows(home: Home, split: Split, limit: int) -> pa.Table:
    return _labelled(home, "training", *split.training_days, limit)


def validation_rows(home: Home, split: Split) -> pa.Table:
    return _labelled(home, "validation", *split.validation_days, MOST_VALIDATION_ROWS)


def _labelled(home: Home, purpose: str, first_day: date, last_day: date, limit: int) -> pa.Table:
    with connect(home, first_day=first_day, last_day=last_day, row_limit=limit) as db:
        for table in (FEATURES, FLIGHTS, ROTATIONS):
            Slice.of(home, table, month_of(first_day), month_of(last_day)).bind(db)
        rows = db.sql(query("modelling/labelled_rows")).to_arrow_table()
    late = is_late(rows)
    counts = [len(rows["flight_id"].filter(side).unique()) for side in (late, ~late)]
    if min(counts) < FEWEST_OF_A_CLASS:
        raise UserError(
            f"the {purpose} days, {first_day} to {last_day}, have {counts[0]} late and {counts[1]} punctual flights; "
            f"a model needs at least {FEWEST_OF_A_CLASS} of each"
        )
    return rows
