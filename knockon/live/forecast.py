"""Forecast every flight that has not left, with the pipeline's own feature queries and the default model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.features import airport_status
from knockon.features.derived_tables import FEATURE_QUERIES, FEATURE_SETTINGS
from knockon.features.feature_rows import feature_rows
from knockon.live import flights
from knockon.live.notes import input_notes
from knockon.live.weather import load_weather
from knockon.models.inputs import Floats
from knockon.schema.predictions import FORECAST_LEVELS
from knockon.sources.airports import airports_table
from knockon.storage.database import connect_without_dagster, create_tables, fetch_table
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.datasets import prediction_rows
from knockon.training.models import default
from knockon.training.registry import DEFAULT
from knockon.training.scoring import with_version
from knockon.training.versions import Version, latest_version, versions_for

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

SIMILAR_CASES = 3


@dataclass(frozen=True)
class LiveForecast:
    as_of: datetime
    version: Version
    model: DefaultModel
    rows: pa.Table  # the features and `tail`, by aircraft and then by time
    logit_offsets: Floats
    notes: list[str]

    def take(self, chosen: np.ndarray | list[int]) -> LiveForecast:
        return replace(self, rows=self.rows.take(chosen), logit_offsets=self.logit_offsets[chosen])

    def predictions(self) -> pa.Table:
        """The columns of `predictions` that the default model gives, with each flight's schedule and tail."""
        columns = {name: self.rows[name] for name in ("sched_dep_utc", "tail")}
        columns |= self.model.predict(self.rows, self.logit_offsets) | {"reasons": self.model.reasons(self.rows)}
        return with_version(prediction_rows(self.rows, columns), self.version)

    def similar_cases(self) -> list[list[dict[str, object]]]:
        """For each flight, the most similar of the model's stored cases that had left by the forecast's moment."""
        cases, vectors = default.load_cases(self.version)
        left_at = cases["sched_dep_utc"].to_numpy() + cases["dep_delay_min"].to_numpy().astype("timedelta64[m]")
        known = np.flatnonzero(left_at <= self.as_of)
        similarity = self.model.embed(self.model.matrix(self.rows)) @ vectors[known].T
        return [cases.take(known[np.argsort(-row)[:SIMILAR_CASES]]).to_pylist() for row in similarity]


def from_file(home: Home, path: Path, as_of: datetime, source: Path | None) -> LiveForecast:
    if latest_version(home, DEFAULT.name) is None:
        raise UserError(f"{home.root} has no default model: train one with `knockon run`, or give --home")
    with _connect(home, as_of) as db:
        notes = flights.load_from_file(home, db, path, as_of)
        return _forecast(home, db, as_of, source, notes)


def from_warehouse(home: Home, as_of: datetime, day: date) -> LiveForecast:
    """Forecast the stored flights up to a day, as they stood at a moment."""
    with _connect(home, as_of) as db:
        notes = flights.load_from_warehouse(home, db, as_of, day)
        return _forecast(home, db, as_of, None, notes)


def can_forecast(home: Home, day: date) -> bool:
    return bool(versions_for(home, DEFAULT.name, [day]))


@contextmanager
def _connect(home: Home, as_of: datetime) -> Iterator[DuckDBPyConnection]:
    settings = {name: getattr(home.settings, name) for name in FEATURE_SETTINGS}
    with connect_without_dagster(home, as_of=as_of, **settings) as db:
        db.register("listed_airports", airports_table())
        db.view("listed_airports").create("airports")  # a copy, to which cleaning adds the file's unlisted airports
        yield db


def _forecast(
    home: Home, db: DuckDBPyConnection, as_of: datetime, source: Path | None, notes: list[str]
) -> LiveForecast:
    load_weather(home, db, source, as_of)
    create_tables(db, *FEATURE_QUERIES)
    departures = db.table("flights").project(", ".join(airport_status.COLUMNS)).to_arrow_table()
    time_zones = dict(db.table("airports").project("code, time_zone").fetchall())
    db.register("airport_status", airport_status.status_rows(departures, flights.first_day_of(as_of), time_zones))
    db.register("features", feature_rows(db).read_all())
    rows = fetch_table(db, "live/forecast_rows")
    if not rows.num_rows:
        raise UserError(f"no flight is left to depart at {as_of:%Y-%m-%d %H:%M} UTC. {'; '.join(notes)}")

    version = _choose_version(home, rows)
    last_learned = version.split.validate_until
    later_rows = rows.filter(pc.field("flight_date") > last_learned)
    if left_out := rows.num_rows - later_rows.num_rows:
        notes.append(f"{left_out:,} flight(s) get no forecast, since the model has learned from their day")
    if as_of.date() <= last_learned:
        notes.append(f"the model has learned from days up to {last_learned}, which is past --as-of")

    model = default.load(version, DEFAULT.target)
    PartitionSet.of(home, FORECAST_LEVELS).bind(db)
    offsets = default.offsets_for(later_rows, fetch_table(db, "live/logit_offsets", model_version=version.name))
    return LiveForecast(as_of, version, model, later_rows, offsets, notes + input_notes(db, later_rows, model))


def _choose_version(home: Home, rows: pa.Table) -> Version:
    """The version that scores the day with the most flights. A few overdue flights of yesterday should not decide."""
    days = sorted(rows["flight_date"].unique().to_pylist())
    by_day = versions_for(home, DEFAULT.name, days)
    if not by_day:
        raise UserError(
            f"every default model in {home.root} has learned from {days[-1]} or later, so its forecast would be "
            "hindsight: train one with an earlier --validate-until"
        )
    busiest = pc.mode(rows["flight_date"].cast(pa.int32()))[0]["mode"].cast(pa.date32()).as_py()
    return by_day.get(busiest) or by_day[min(by_day)]
