"""Forecast every flight that has not left, with the pipeline's own feature SQL and the default model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.assets.derivations import FEATURE_STEPS
from knockon.assets.features.rows import feature_rows
from knockon.assets.live import schedule, sky
from knockon.assets.live.schedule import FLIGHT
from knockon.assets.modelling import default
from knockon.assets.modelling.scoring import signed
from knockon.assets.modelling.versions import Version, latest_version, versions_for
from knockon.assets.months import month_of
from knockon.assets.schema import FLIGHTS, FORECAST_LEVELS, KEY
from knockon.assets.sources.airports import airports_table
from knockon.assets.storage.engine import connect_without_dagster, query, run_steps, set_variables
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.models.inputs import Floats

if TYPE_CHECKING:
    from knockon.models.default.model import Forecaster

ANALOGS = 3


@dataclass(frozen=True)
class Outlook:
    as_of: datetime
    version: Version
    model: "Forecaster"
    rows: pa.Table  # features and `tail`, by aircraft and then by time
    level: Floats
    notes: list[str]

    def take(self, chosen: np.ndarray | list[int]) -> "Outlook":
        return replace(self, rows=self.rows.take(chosen), level=self.level[chosen])

    def forecasts(self) -> pa.Table:
        """The columns of `predictions` that this model gives, and the schedule."""
        names = (*KEY, "horizon_min", "cutoff_utc", "sched_dep_utc", "tail")
        forecast = self.model.predict(self.rows, self.level) | {"reasons": self.model.reasons(self.rows)}
        return signed(pa.table({name: self.rows[name] for name in names} | forecast), self.version)

    def analogs(self) -> list[list[dict[str, object]]]:
        """For each flight, the most similar of the past flights that the model keeps. All had left by then."""
        folder = self.version.folder / "blend"
        cases = pyarrow.parquet.read_table(folder / "cases.parquet")
        left = cases["sched_dep_utc"].to_numpy() + cases["dep_delay_min"].to_numpy().astype("timedelta64[m]")
        known = np.flatnonzero(left <= self.as_of)
        similarity = self.model.embed(self.model.matrix(self.rows)) @ np.load(folder / "case_vectors.npy")[
            known
        ].T.astype(np.float32)
        return [cases.take(known[np.argsort(-row)[:ANALOGS]]).to_pylist() for row in similarity]


@contextmanager
def situation(home: Home, as_of: datetime) -> Iterator[DuckDBPyConnection]:
    variables = {
        "as_of": as_of,
        "span_start": schedule.first_day_for(as_of),
        "horizons_min": home.settings.horizons_min,
    }
    with connect_without_dagster(home, **variables) as db:
        db.register("listed_airports", airports_table())
        db.execute("create table airports as from listed_airports")
        yield db


def from_file(home: Home, path: Path, as_of: datetime, source: Path | None) -> Outlook:
    if latest_version(home, default.NAME) is None:
        raise UserError(f"{home.root} has no default model: train one with `knockon run`, or give --home")
    with situation(home, as_of) as db:
        notes = schedule.load_file(home, db, path, as_of)
        return _outlook(home, db, as_of, source, notes)


def from_warehouse(home: Home, as_of: datetime, day: date) -> Outlook:
    """The stored flights, as they stood at a moment."""
    with situation(home, as_of) as db:
        set_variables(db, span_end=day + timedelta(days=1))
        stored = Slice.of(home, FLIGHTS, month_of(as_of - timedelta(days=30)), month_of(day)).select
        db.execute(f"create view stored_flights as {stored}")
        db.execute(
            f"create table file_flights as from ({query('live/known_history')}) where flight_date >= span_start()"
        )
        db.execute("drop view stored_flights")
        return _outlook(home, db, as_of, None, [])


def may_forecast(home: Home, day: date) -> bool:
    return bool(versions_for(home, default.NAME, [day]))


def _outlook(home: Home, db: DuckDBPyConnection, as_of: datetime, source: Path | None, notes: list[str]) -> Outlook:
    notes += schedule.add_history(home, db, as_of)
    sky.load_weather(home, db, source, as_of)
    run_steps(db, *FEATURE_STEPS, "features/airport_status")
    db.register("features", feature_rows(db).read_all())
    rows = db.sql(
        f"select features.*, tail from features join (select {FLIGHT}, tail from file_flights) using ({FLIGHT}) "
        f"order by carrier, tail, sched_dep_utc, {FLIGHT}"
    ).to_arrow_table()
    if not rows.num_rows:
        raise UserError(f"no flight is left to depart at {as_of:%Y-%m-%d %H:%M} UTC. {'; '.join(notes)}")
    version = _version_for(home, rows, as_of, notes)
    rows = rows.filter(pc.field("flight_date") > version.split.validate_until)
    model = default.load(version)
    levels = db.sql(
        f"{Slice.of(home, FORECAST_LEVELS).select} where model_version = ? and known_utc <= ?",
        params=[version.name, as_of],
    ).to_arrow_table()
    return Outlook(as_of, version, model, rows, default.level_of(rows, levels), notes + _doubts(db, rows, model))


def _version_for(home: Home, rows: pa.Table, as_of: datetime, notes: list[str]) -> Version:
    """That of the day with the most flights. It may score the later days too."""
    days = sorted(rows["flight_date"].unique().to_pylist())
    chosen = versions_for(home, default.NAME, days)
    if not chosen:
        raise UserError(
            f"every default model in {home.root} has learned from {days[-1]} or later, so its forecast would be "
            "hindsight: train one with an earlier --validate-until"
        )
    # A few flights of yesterday can still be overdue. They should not decide for the rest.
    busiest = pc.mode(rows["flight_date"].cast(pa.int32()))[0]["mode"].cast(pa.date32()).as_py()
    version = chosen.get(busiest) or chosen[min(chosen)]
    if seen := pc.sum(pc.less_equal(rows["flight_date"], version.split.validate_until)).as_py():
        notes.append(f"{seen:,} flight(s) get no forecast, since the model has learned from their day")
    if as_of.date() <= version.split.validate_until:
        notes.append(f"the model has learned from days up to {version.split.validate_until}, which is past --as-of")
    return version


def _doubts(db: DuckDBPyConnection, rows: pa.Table, model: "Forecaster") -> list[str]:
    db.register("asked", rows)
    [(total, no_tail, no_legs, no_weather, overdue, distant)] = db.execute(
        "select count(*), count(*) - count(tail), count(tail) filter (prev1_state = 'none'), "
        "count(*) - count(origin_weather_age_min), count(*) filter (horizon_min <= 0), "
        "count(*) filter (horizon_min > ?) from asked",
        [model.blend.horizons_min[-1]],
    ).fetchall()
    uses_weather = "origin_weather_age_min" in model.inputs.names
    counted = (
        (no_tail, "have no tail, so nothing is known of their aircraft"),
        (no_legs, "have an aircraft with no earlier leg in the file or the warehouse"),
        (no_weather * uses_weather, "have no weather at their origin, and are forecast without it (see --source)"),
        (overdue, "are overdue, so their forecast starts from the wait so far"),
        (distant, "are further ahead than the model's longest horizon, and are forecast as at that horizon"),
    )
    notes = [f"{count:,} of {total:,} flights {what}" for count, what in counted if count]
    airports = db.execute(
        "select distinct unnest([origin, dest]) from asked except select origin from legs "
        "where dep is not null order by 1"
    ).fetchall()
    carriers = sorted(set(rows["carrier"].unique().to_pylist()) - set(model.inputs.categories["carrier"]))
    for names, what in (
        (carriers, "the model has never seen carrier(s)"),
        ([code for (code,) in airports], "no departure is known from airport(s)"),
    ):
        if names:
            notes.append(
                f"{what} {', '.join(names[:10])}{', ...' * (len(names) > 10)}; their forecasts rest on the other inputs"
            )
    return notes
