"""Replay a month as planners would have met it: an old model, an old warehouse, and each day's file of flights."""

from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from knockon.live import flights
from knockon.live.backtest_metrics import flight_metrics, outlook_metrics
from knockon.live.features import connect_at, live_features
from knockon.live.weather import LiveWeather
from knockon.models.default import outlook
from knockon.models.traits import Source
from knockon.months import shift
from knockon.progress import log, track
from knockon.rules import OFFSET_DAYS
from knockon.schema import FLIGHTS, ROTATIONS, WEATHER, WEATHER_FORECASTS
from knockon.schema.backtest import BACKTEST_TABLES, KEPT_FORECASTS, WITHOUT_INPUTS
from knockon.schema.inputs import INPUT_TRAITS
from knockon.storage.database import connect, fetch_table, set_variables
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet, bind_months
from knockon.training.datasets import prediction_rows
from knockon.training.models import default_scoring
from knockon.training.models.default_examples import IS_WAITING
from knockon.training.rolling_origin import Origin
from knockon.training.split import stored_days

UNKNOWN_TAILS_FROM_MIN = 360
WITHOUT_INPUTS_ONE_IN = 3  # of the flights are forecast again without each of the other groups of inputs
DAY = timedelta(days=1)


class Replayed(NamedTuple):
    flights: list[pa.Table]  # rows of backtest_predictions
    hours: list[pa.Table]  # and of the outlook


def backtest(home: Home, origin: Origin) -> None:
    month, lag = origin.month, {"lag_months": origin.lag_months}
    partitions = [Partition(home, table, month, f"lag{origin.lag_months}") for table in BACKTEST_TABLES]
    predictions, hours, metrics = partitions
    with predictions.lock():
        tables = FLIGHTS, WEATHER, WEATHER_FORECASTS
        inputs = [PartitionSet.of(home, table, last=shift(month, 1)).output_hash for table in tables]
        input_hash = digest(inputs, origin.version.name, origin.version.checksums)
        if all(partition.is_up_to_date(input_hash) for partition in partitions):
            return
        days = stored_days(home, month, month)
        log(f"Backtest {month}: replaying {len(days)} days, by a model of data up to {origin.split.validate_until}")
        first = days[0] - DAY * (_days_ahead(home) + 1)
        dates = [first + DAY * index for index in range((days[-1] - first).days + 2)]
        replayed = [replay(origin, day) for day in track(dates, f"Replaying {month}", len(dates))]
        with connect(home, month=month, last_stored_month=origin.last_stored_month, **lag) as db:
            pieces = [rows for day in replayed for rows in day.flights]
            pieces = [rows.append_column("lag_months", pa.repeat(origin.lag_months, len(rows))) for rows in pieces]
            predictions.write_tables(db, pieces, input_hash)
            if pieces := [rows for day in replayed for rows in day.hours]:
                db.register("airport_hours", pa.concat_tables(pieces))
                PartitionSet.of(home, FLIGHTS, last=month).bind(db)
                pieces = [fetch_table(db, "live/backtest_outlook")]
            hours.write_tables(db, pieces, input_hash)
            for partition in (predictions, hours):
                PartitionSet(partition.table, (partition,)).bind(db)
            bind_months(db, home, (FLIGHTS, ROTATIONS), month, month)
            labels = lag | {"month": month, "model_version": origin.version.name}
            metrics.write_records(db, [labels | row for row in (*flight_metrics(db), *outlook_metrics(db))], input_hash)


def file_days(home: Home, day: date) -> tuple[date, date]:
    """The flight dates in the file that stands in for a planner's on an operating day."""
    return day - DAY * OFFSET_DAYS, day + DAY * _days_ahead(home)


def _days_ahead(home: Home) -> int:
    return 1 - (-max(home.settings.horizons_min) // 1440)


def replay(origin: Origin, day: date) -> Replayed:
    """The month's forecasts whose cutoffs lie in one operating day.

    A row of features holds only what was known at its own cutoff. So one pass at the end of the day gives what
    `forecast` would have given at each of those moments.
    """
    home, version = origin.version.home, origin.version
    as_of = datetime.combine(day + DAY, time()) + flights.OPERATING_DAY_START - timedelta(minutes=1)
    with connect_at(home, as_of) as db:
        set_variables(db, month=origin.month)
        flights.load_from_warehouse(home, db, as_of, file_days(home, day), origin.last_stored_month)
        rows, recent = live_features(db, as_of, "live/replayed_cutoffs", LiveWeather(home))
    rows, replayed = rows.filter(pc.field("cutoff_utc") >= version.earliest_cutoff), Replayed([], [])
    forecaster, is_outlook = default_scoring.Forecaster(version, recent), pc.field("status") == "outlook"
    for chosen, model, offsets in forecaster.by_model(rows.filter(is_outlook)):
        forecast = model.predict_departure(chosen, offsets.logit)
        hourly = outlook.hourly_rows(chosen, outlook.lead_of_hour(chosen, chosen["cutoff_utc"]), forecast)
        replayed.hours.append(outlook.outlook(hourly, model.blend.correlations))

    rows = rows.filter(~is_outlook)
    if rows.num_rows:
        read = forecaster.corrected(default_scoring.needs_holdout(version, rows).all()).model.groups
        lacking = [_without(rows, name) for name, source in WITHOUT_INPUTS.items() if read.made_from(source).any()]
        rows = pa.concat_tables([rows, *lacking])
    for chosen, model, offsets in forecaster.by_model(rows):
        logit, lost_min = offsets.take(chosen["left_delay_min"].is_null().to_numpy())
        if (waiting := chosen.filter(IS_WAITING)).num_rows:
            replayed.flights.append(_kept(waiting, model.predict(waiting, model.departure(waiting, logit), lost_min)))
        if model.en_route and (airborne := chosen.filter(~IS_WAITING)).num_rows:
            replayed.flights.append(_kept(airborne, model.en_route.arrival_under_way(airborne).summary()))
    return replayed


def _without(rows: pa.Table, scenario: str) -> pa.Table:
    """Some of the rows at the horizons, as they would be if a group of inputs were missing."""
    source, rows = WITHOUT_INPUTS[scenario], rows.filter(pc.field("status") == "horizon")
    if source is Source.TAILS:
        rows = rows.filter(pc.field("horizon_min") >= UNKNOWN_TAILS_FROM_MIN)
    else:
        turn = rows["flight_number"].to_numpy() + rows["flight_date"].cast(pa.int32()).to_numpy()
        rows = rows.filter(turn % WITHOUT_INPUTS_ONE_IN == 0)
    lost = [name for name, traits in INPUT_TRAITS.items() if source in traits.sources]
    changed = {name: pa.nulls(len(rows), rows[name].type) for name in lost} | {"status": pa.repeat(scenario, len(rows))}
    return pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})


def _kept(rows: pa.Table, forecast: dict[str, Any]) -> pa.Table:
    figures = {name: forecast[name] for name in KEPT_FORECASTS if name in forecast}
    return prediction_rows(rows, figures | {"scenario": rows["status"]})
