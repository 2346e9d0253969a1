"""Replay a month as planners would have met it: an old model, an old warehouse, and each day's file of flights."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.live import flights
from knockon.live.features import connect_at, live_features
from knockon.models.evaluation import estimate
from knockon.months import shift
from knockon.progress import log, track
from knockon.rules import OFFSET_DAYS
from knockon.schema import FLIGHTS, ROTATIONS, WEATHER
from knockon.schema.backtest import BACKTEST_METRICS, BACKTEST_PREDICTIONS, KEPT_FORECASTS
from knockon.storage.database import connect, fetch_table, set_variables
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet, bind_months
from knockon.training.datasets import prediction_rows
from knockon.training.models import default_scoring
from knockon.training.models.default_examples import IS_WAITING
from knockon.training.outcomes import bind_outcomes
from knockon.training.registry import DEFAULT
from knockon.training.rolling_origin import Origin
from knockon.training.split import stored_days

UNKNOWN_TAILS_FROM_MIN = 360
WARNING_CHANCE = 0.5
DAY = timedelta(days=1)


def backtest(home: Home, origin: Origin) -> None:
    month, lag = origin.month, {"lag_months": origin.lag_months}
    predictions, metrics = (
        Partition(home, table, month, f"lag{origin.lag_months}") for table in (BACKTEST_PREDICTIONS, BACKTEST_METRICS)
    )
    with predictions.lock():
        inputs = [PartitionSet.of(home, table, last=shift(month, 1)).output_hash for table in (FLIGHTS, WEATHER)]
        input_hash = digest(inputs, origin.version.name, origin.version.checksums)
        if predictions.is_up_to_date(input_hash) and metrics.is_up_to_date(input_hash):
            return
        days = stored_days(home, month, month)
        log(f"Backtest {month}: replaying {len(days)} days, by a model of data up to {origin.split.validate_until}")
        first = days[0] - DAY * (_days_ahead(home) + 1)
        replayed = [first + DAY * index for index in range((days[-1] - first).days + 2)]
        pieces = [rows for day in track(replayed, f"Replaying {month}", len(replayed)) for rows in replay(origin, day)]
        with connect(home) as db:
            pieces = [rows.append_column("lag_months", pa.repeat(origin.lag_months, len(rows))) for rows in pieces]
            predictions.write_tables(db, pieces, input_hash)
            PartitionSet(BACKTEST_PREDICTIONS, (predictions,)).bind(db)
            bind_months(db, home, (FLIGHTS, ROTATIONS), month, month)
            labels = lag | {"month": month, "model_version": origin.version.name}
            metrics.write_records(db, [labels | row for row in _metrics(db)], input_hash)


def file_days(home: Home, day: date) -> tuple[date, date]:
    """The flight dates in the file that stands in for a planner's on an operating day."""
    return day - DAY * OFFSET_DAYS, day + DAY * _days_ahead(home)


def _days_ahead(home: Home) -> int:
    return 1 - (-max(home.settings.horizons_min) // 1440)


def replay(origin: Origin, day: date) -> Iterator[pa.Table]:
    """The month's forecasts whose cutoffs lie in one operating day.

    A row of features holds only what was known at its own cutoff. So one pass at the end of the day gives what
    `forecast` would have given at each of those moments.
    """
    home, version = origin.version.home, origin.version
    as_of = datetime.combine(day + DAY, time()) + flights.OPERATING_DAY_START - timedelta(minutes=1)
    with connect_at(home, as_of) as db:
        set_variables(db, month=origin.month)
        flights.load_from_warehouse(home, db, as_of, file_days(home, day), origin.last_stored_month)
        rows, recent = live_features(home, db, as_of, "live/replayed_cutoffs")
    rows = rows.filter(pc.field("cutoff_utc") >= version.earliest_cutoff)
    without_tails = rows.filter((pc.field("status") == "horizon") & (pc.field("horizon_min") >= UNKNOWN_TAILS_FROM_MIN))
    # The model reads nothing that comes from tails for a flight that has no leg number.
    for name, value in (("leg_number", pa.scalar(None, pa.int32())), ("status", "unknown_tail")):
        without_tails = without_tails.drop_columns(name).append_column(name, pa.repeat(value, len(without_tails)))
    rows = pa.concat_tables([rows, without_tails.select(rows.column_names)])

    for chosen, model, offsets in default_scoring.Forecaster(version, recent).by_model(rows):
        logit, lost_min = offsets.take(chosen["left_delay_min"].is_null().to_numpy())
        if (waiting := chosen.filter(IS_WAITING)).num_rows:
            yield _kept(waiting, model.predict(waiting, model.departure(waiting, logit), lost_min))
        if model.en_route and (airborne := chosen.filter(~IS_WAITING)).num_rows:
            yield _kept(airborne, model.en_route.arrival_under_way(airborne).summary())


def _kept(rows: pa.Table, forecast: dict[str, Any]) -> pa.Table:
    figures = {name: forecast[name] for name in KEPT_FORECASTS if name in forecast}
    return prediction_rows(rows, figures | {"scenario": rows["status"]})


def _metrics(db: DuckDBPyConnection) -> Iterator[dict[str, Any]]:
    for target in DEFAULT.targets:
        bind_outcomes(db, target)
        scored = fetch_table(db, "live/backtest_rows").filter(pc.field(target.p_late).is_valid())
        scored = scored.append_column(target.is_late_predicted, pc.greater_equal(scored[target.p_late], WARNING_CHANCE))
        for group in scored.group_by(["scenario", "measured_at"]).aggregate([]).to_pylist():
            scenario, horizon = group["scenario"], group["measured_at"]
            flown = scored.filter((pc.field("scenario") == scenario) & (pc.field("measured_at") == horizon))
            for name, rows in (("all", flown), ("headline", flown.filter(pc.field("is_headline")))):
                labels = {"scenario": scenario, "horizon_min": horizon or None, "slice": name, "flights": len(rows)}
                for metric, found in estimate(rows, target).items():
                    yield labels | {"metric": target.prefix + metric} | asdict(found)
