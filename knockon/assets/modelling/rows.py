"""The rows that models learn from."""

from collections.abc import Iterator
from datetime import date

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.modelling.split import Split
from knockon.assets.months import month_of
from knockon.assets.schema import FEATURES, FLIGHTS, ROTATIONS
from knockon.assets.schema.features import INPUTS, NETWORK_INPUTS
from knockon.assets.storage.engine import connect, query
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError

# The only columns that a model is offered. Labels ride along in the same rows, and are never among them.
OFFERED = ("carrier", "origin", "dest", "horizon_min", *(column.name for column in INPUTS))
BATCH_ROWS = 125_000
FEWEST_OF_A_CLASS = 10
MOST_VALIDATION_ROWS = 500_000


def stream(db: DuckDBPyConnection, select: str) -> Iterator[pa.Table]:
    return (pa.Table.from_batches([batch]) for batch in db.sql(select).to_arrow_reader(BATCH_ROWS))


def training_rows(home: Home, split: Split, limit: int) -> pa.Table:
    refuse_lopsided(home, split)
    return labelled_rows(home, *split.training_days, limit)


def validation_rows(home: Home, split: Split) -> pa.Table:
    return labelled_rows(home, *split.validation_days, MOST_VALIDATION_ROWS)


def refuse_lopsided(home: Home, split: Split) -> None:
    with connect(home) as db:
        for purpose, days in (("training", split.training_days), ("validation", split.validation_days)):
            Slice.of(home, FLIGHTS, *map(month_of, days)).bind(db)
            [(late, punctual)] = db.execute(
                "select count(*) filter (is_late(dep_delay_min)), count(*) filter (not is_late(dep_delay_min)) "
                "from flights where not is_cancelled and flight_date between ? and ?",
                days,
            ).fetchall()
            if min(late, punctual) < FEWEST_OF_A_CLASS:
                raise UserError(
                    f"the {purpose} days, {days[0]} to {days[1]}, have {late} late and {punctual} punctual flights; "
                    f"a model needs at least {FEWEST_OF_A_CLASS} of each"
                )


def labelled_rows(home: Home, first_day: date, last_day: date, limit: int, horizon_min: int | None = None) -> pa.Table:
    with connect(home, first_day=first_day, last_day=last_day, row_limit=limit, only_horizon=horizon_min) as db:
        for table in (FEATURES, FLIGHTS, ROTATIONS):
            Slice.of(home, table, month_of(first_day), month_of(last_day)).bind(db)
        # The papers' models read none of the default model's own inputs.
        unread = ", ".join(column.name for column in NETWORK_INPUTS)
        return db.sql(f"select * exclude ({unread}) from ({query('modelling/labelled_rows')})").to_arrow_table()
