"""The rows that models learn from, and those that they score."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from knockon.errors import UserError
from knockon.models.target import Target
from knockon.months import month_of, shift
from knockon.schema import FEATURES, FLIGHTS, KEY, ROTATIONS
from knockon.schema.inputs import FEATURES_AT_ANY_TIME, NON_PAPER_COLUMNS
from knockon.storage.database import connect, fetch_rows, query, span_of_days
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet, bind_months
from knockon.training.model_spec import ScoringJob
from knockon.training.outcomes import bind_outcomes
from knockon.training.split import Split

BATCH_ROWS = 125_000
FEWEST_OF_A_CLASS = 10


@contextmanager
def connect_to_days(
    home: Home, target: Target, days: tuple[date, date], months_back: int = 0, **variables: Any
) -> Iterator[DuckDBPyConnection]:
    """A connection whose span is these days, with the views `features`, `flights`, `rotations` and `outcomes`."""
    with connect(home, **span_of_days(*days), **variables) as db:
        first_month = shift(month_of(days[0]), -months_back)
        bind_months(db, home, (FEATURES, FLIGHTS, ROTATIONS), first_month, month_of(days[1]))
        bind_outcomes(db, target)
        yield db


def in_batches(rows: DuckDBPyRelation) -> Iterator[pa.Table]:
    return (pa.Table.from_batches([batch]) for batch in rows.to_arrow_reader(BATCH_ROWS))


def require_both_classes(home: Home, target: Target, split: Split) -> None:
    for purpose, days in (("training", split.training_days), ("validation", split.validation_days)):
        with connect_to_days(home, target, days) as db:
            [(late, punctual)] = fetch_rows(db, "training/class_counts", late_above_min=target.late_above_min)
        if min(late, punctual) < FEWEST_OF_A_CLASS:
            raise UserError(
                f"the {purpose} days, {days[0]} to {days[1]}, have {late} late and {punctual} punctual flights; "
                f"a model needs at least {FEWEST_OF_A_CLASS} of each"
            )


def labelled_rows(
    home: Home,
    target: Target,
    days: tuple[date, date],
    limit: int,
    horizon_min: int | None = None,
    learned: Split | None = None,
    other_inputs: Container[str] = (),
) -> pa.Table:
    """About `limit` rows at most, with the papers' inputs, any others that are named, and the outcomes.

    Of the days that are `learned`, only the outcomes that were known when their data ended are given.
    """
    variables = {
        "row_limit": limit,
        "only_horizon": horizon_min,
        "last_learned_day": learned and learned.validate_until,
    }
    with connect_to_days(home, target, days, 0, **variables) as db:
        unused = ", ".join(name for name in NON_PAPER_COLUMNS if name not in other_inputs)
        return db.sql(query("training/labelled_rows")).project(f"* exclude ({unused})").to_arrow_table()


def features_to_score(job: ScoringJob) -> Iterator[pa.Table]:
    with connect(job.home, days=job.days) as db:
        PartitionSet.ending(job.home, FEATURES_AT_ANY_TIME, job.month).bind(db)
        yield from in_batches(db.sql(query("training/features_to_score")))


def prediction_rows(features: pa.Table, forecast: dict[str, Any]) -> pa.Table:
    """Forecasts for these features, beside the columns that identify them."""
    return pa.table({name: features[name] for name in (*KEY, "horizon_min", "cutoff_utc")} | forecast)
