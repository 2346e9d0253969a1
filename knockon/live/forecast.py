"""Forecast every flight that has not arrived, with the pipeline's own feature queries and the default model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.live import aircraft, flights
from knockon.live.aircraft import Departures
from knockon.live.features import connect_at, live_features, time_zones
from knockon.live.feed_file import read_feed
from knockon.live.notes import input_notes, model_notes
from knockon.live.weather import LiveWeather
from knockon.models.default.distribution import Distribution
from knockon.models.default.offsets import Offsets
from knockon.models.inputs import Floats, numbers
from knockon.schema.live import PLAN_CHANGES
from knockon.storage.database import create_view, fetch_table, with_declared_columns
from knockon.storage.home import Home
from knockon.training.datasets import prediction_rows
from knockon.training.models import default_scoring
from knockon.training.models.default_examples import IS_WAITING
from knockon.training.registry import DEFAULT
from knockon.training.scoring import with_version
from knockon.training.versions import Version, latest_version, versions_for, versions_in_service

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

DESCRIBING = ("tail", "status", "warning", "sched_dep_utc", "sched_arr_utc", "left_delay_min", "source_row")


@dataclass(frozen=True)
class LiveForecast:
    as_of: datetime
    version: Version
    model: DefaultModel
    rows: pa.Table  # the flights on the gate, by aircraft and then by time: their features, and what the file says
    offsets: Offsets
    airborne: pa.Table  # the same for the flights under way
    stopped: pa.Table  # the cancelled and diverted flights
    settled: pa.Table  # the departures of this hour and later that have left or been cancelled
    own_columns: pa.Table
    time_zones: dict[str, str]
    notes: list[str]
    arrived: pa.Table  # the flights of the past hours
    # Forecasts the same file again, with the rows of `plan_changes`. Stored flights cannot be replanned.
    replan: Callable[[pa.Table], LiveForecast] | None = None

    def with_plan(self, changes: pa.Table) -> LiveForecast:
        assert self.replan
        return self.replan(changes)

    @cached_property
    def departures(self) -> tuple[Departures, Departures]:
        """The model's own forecast, and that with the file's estimates."""
        if not self.rows.num_rows:
            return Departures.none(), Departures.none()
        by_model = Departures.of(self.model.departure(self.rows, self.offsets.logit))
        return by_model, aircraft.with_estimates(self.rows, by_model)

    def predictions(self) -> pa.Table:
        """For the flights on the gate, in the order of `rows`."""
        if not self.rows.num_rows:
            return self._described(self.rows, {})
        by_model, estimated = self.departures
        reasons = self.model.reasons(self.rows, by_model.distribution)
        reasons = with_first_reason(reasons, "an estimate in the file", estimated.minutes_over(by_model))
        return self._described(self.rows, self.figures(estimated) | {"reasons": reasons})

    def figures(self, departures: Departures) -> dict[str, Floats]:
        at_stake = aircraft.minutes_at_stake(self.rows, departures.distribution)
        return (
            self.model.predict(self.rows, departures.distribution, self.offsets.lost_min)
            | departures.figures
            | at_stake
        )

    @cached_property
    def arrivals(self) -> pa.Table:
        """For the flights under way."""
        is_forecast = self.airborne.num_rows and self.model.en_route
        return self._described(self.airborne, self.arrival_under_way.summary() if is_forecast else {})

    @cached_property
    def arrival_under_way(self) -> Distribution:
        """An estimate in the file becomes the median, unless that has passed."""
        assert self.model.en_route
        arrival = self.model.en_route.arrival_under_way(self.airborne)
        change = np.nan_to_num(numbers(self.airborne, "est_arr_delay_min") - arrival.quantile(0.5))
        change = np.maximum(change, arrival.shift + arrival.floor - arrival.quantile(0.1))
        return replace(arrival, shift=arrival.shift + change)

    def similar_cases(self, chosen: np.ndarray | list[int], predictions: pa.Table) -> list[pa.Table]:
        """For some of `rows`, the most similar of the model's stored cases that had left by the forecast's moment."""
        cases = default_scoring.load_cases(self.version).left_by(np.datetime64(self.as_of))
        return cases.most_similar(self.model.embed(self.model.matrix(self.rows.take(chosen))), predictions.take(chosen))

    def _described(self, rows: pa.Table, forecast: dict[str, Any]) -> pa.Table:
        return with_version(prediction_rows(rows, {name: rows[name] for name in DESCRIBING} | forecast), self.version)


def with_first_reason(reasons: pa.ChunkedArray, cause: str, minutes: Floats) -> pa.ChunkedArray:
    added = pa.array(minutes.round().astype(int), mask=minutes <= 0.5).cast(pa.string())
    first = pc.binary_join_element_wise(f"{cause} (+", added, " min)", "")
    return pc.binary_join_element_wise(first, reasons, "; ", null_handling="skip")


def from_file(
    home: Home, path: Path, as_of: datetime, source: Path | None, fetch_weather: bool = False
) -> LiveForecast:
    if latest_version(home, DEFAULT.name) is None:
        raise UserError(f"{home.root} has no default model: train one with `knockon run`, or give --home")
    # The file and the weather are read once, so that a changed plan is compared with the same facts.
    weather = LiveWeather(home, source, fetch_weather)

    def forecast(changes: pa.Table | None) -> LiveForecast:
        with connect_at(home, as_of) as db:
            if changes is None:
                create_view(db, "plan_changes", with_declared_columns(PLAN_CHANGES))
            else:
                db.register("plan_changes", changes)
            own_columns, notes = flights.load_from_file(home, db, feed, path.name, as_of)
            return replace(_forecast(home, db, as_of, weather, own_columns, notes), replan=forecast)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(default_scoring.import_libraries)  # they take most of a second, which passes while the queries run
        feed = read_feed(home, path)
        return forecast(None)


def from_warehouse(home: Home, as_of: datetime, day: date) -> LiveForecast:
    """Forecast the stored flights up to a day, as they stood at a moment."""
    with connect_at(home, as_of) as db:
        notes = flights.load_from_warehouse(home, db, as_of, (flights.first_day_of(as_of), day))
        return _forecast(home, db, as_of, LiveWeather(home), pa.table({}), notes)


def can_forecast(home: Home, day: date) -> bool:
    return bool(versions_for(home, DEFAULT.name, [day]))


def _forecast(
    home: Home, db: DuckDBPyConnection, as_of: datetime, weather: LiveWeather, own_columns: pa.Table, notes: list[str]
) -> LiveForecast:
    stopped = fetch_table(db, "live/stopped_flights")
    rows, recent = live_features(db, as_of, "live/live_cutoffs", weather)
    if not rows.num_rows and not stopped.num_rows:
        raise UserError(f"no flight is left to depart or arrive at {as_of:%Y-%m-%d %H:%M} UTC: {'; '.join(notes)}")

    version = _choose_version(home, (rows if rows.num_rows else stopped)["flight_date"], as_of)
    is_allowed = pc.field("cutoff_utc") >= version.earliest_cutoff
    allowed = rows.filter(is_allowed & (pc.field("flight_date") > version.split.validate_until))
    if left_out := rows.num_rows - allowed.num_rows:
        notes.append(f"{left_out:,} flight(s) get no forecast, since the model has learned from their day")

    waiting = allowed.filter(IS_WAITING)
    corrected = default_scoring.Forecaster(version, recent).corrected(
        default_scoring.needs_holdout(version, allowed).any()
    )
    model = corrected.model
    notes += model_notes(version, model, as_of) + weather.notes + input_notes(db, waiting, model)
    under_way, offsets = allowed.filter(~IS_WAITING), corrected.offsets(waiting)
    stopped, settled = with_version(stopped, version), fetch_table(db, "live/settled_departures")
    arrived, zones = fetch_table(db, "live/arrived_flights"), time_zones(db)
    return LiveForecast(
        as_of, version, model, waiting, offsets, under_way, stopped, settled, own_columns, zones, notes, arrived
    )


def _choose_version(home: Home, flight_dates: pa.ChunkedArray, as_of: datetime) -> Version:
    """The version that scores the day with the most flights. A few overdue flights of yesterday should not decide.

    If that one has learned from what came after the moment, an earlier one is used.
    """
    days = sorted(flight_dates.unique().to_pylist())
    by_day = versions_for(home, DEFAULT.name, days)
    busiest = pc.mode(flight_dates.cast(pa.int32()))[0]["mode"].cast(pa.date32()).as_py()
    preferred = [by_day.get(busiest), *by_day.values(), *versions_in_service(home, DEFAULT.name)[::-1]]
    for version in filter(None, preferred):
        if version.earliest_cutoff <= as_of and version.split.validate_until < days[-1]:
            return version
    raise UserError(
        f"every default model in {home.root} has learned from these flights' days, or from after that moment, so its "
        "forecast would be hindsight: train one with an earlier --validate-until"
    )
