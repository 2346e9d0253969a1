"""Train the default model and score with it. Its network needs torch and its trees XGBoost, so they are two steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.assets.modelling.promotion import offer
from knockon.assets.modelling.rows import OFFERED, refuse_lopsided, stream
from knockon.assets.modelling.scoring import Scorer, share_cores
from knockon.assets.modelling.split import Split
from knockon.assets.modelling.versions import Version
from knockon.assets.months import month_of
from knockon.assets.schema import FEATURES, FLIGHTS, KEY, PREDICTIONS
from knockon.assets.schema.features import NETWORK_INPUTS
from knockon.assets.schema.results import FORECAST_LEVELS
from knockon.assets.storage.engine import connect, query, set_variables
from knockon.assets.storage.files import digest
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError
from knockon.models.default.examples import Examples, choose_inputs
from knockon.models.default.level import WINDOW_DAYS, level_shift
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.inputs import LATE_MIN, Floats, Inputs, numbers
from knockon.progress import say

if TYPE_CHECKING:
    from knockon.models.default.model import Forecaster

NAME = "default"
CODE_VERSION = 1
INPUTS = (*OFFERED, *(column.name for column in NETWORK_INPUTS))
CASES = 40_000
LEVEL_ROWS_A_DAY = 15_000
EARLIEST_LOCAL_DAY = timedelta(hours=12)  # no airport's day starts earlier than this before UTC's


def version_for(home: Home, split: Split) -> Version:
    return Version.trained_on(home, NAME, split, home.settings.default, CODE_VERSION)


def fit_network(home: Home, split: Split) -> dict[str, Any]:
    version, config = version_for(home, split), home.settings.default
    with version.lock():
        if not (version.folder / "network").exists():
            from knockon.models.default.fit_network import train_network

            refuse_lopsided(home, split)
            with _sampling(home, split) as (db, available):
                inputs = choose_inputs(_sample(db, 200_000 / available), INPUTS)
                examples = _examples(db, config.network_rows / available, inputs)
            encoder, trial, final = train_network(examples, inputs, config, lambda line: say(f"Default model: {line}"))
            with version.writing("network") as folder:
                StoredNetwork(inputs, encoder, final).save(folder, trial)
    return {"version": version.name, "dropped_inputs": StoredNetwork.load(version.folder / "network").inputs.dropped}


def fit_blend(home: Home, split: Split) -> dict[str, Any]:
    version, config = version_for(home, split), home.settings.default
    share_cores()
    with version.lock():
        if not (version.folder / "network").exists():
            raise UserError(
                "the network has not been trained on this data and split: materialise default_network first"
            )
        if not (version.folder / "blend").exists():
            from knockon.models.default.fit_blend import train_blend

            trial, final = (StoredNetwork.load(version.folder / "network", is_trial) for is_trial in (True, False))
            with _sampling(home, split) as (db, available):
                examples = _examples(db, config.tree_rows / available, final.inputs)
                cases = _sample(db, CASES / available).filter(pc.field("dep_delay_min").is_valid())
            model, trial_trees = train_blend(examples, trial, final, config, lambda line: say(f"Default model: {line}"))
            days = (split.validate_until - split.first_day).days + 1
            model.blend.about["level_share"] = LEVEL_ROWS_A_DAY * days / available
            with version.writing("blend") as folder:
                model.save(folder, trial_trees)
                np.save(folder / "case_vectors.npy", model.embed(model.matrix(cases)).astype(np.float16))
                pyarrow.parquet.write_table(
                    cases.select([*KEY, "sched_dep_utc", "dep_delay_min"]), folder / "cases.parquet"
                )
    verdict = offer(version, split, config, SCORER)
    return {"version": version.name, "verdict": verdict, "validation_auc": version.parts()["blend"]["validation_auc"]}


@contextmanager
def _sampling(home: Home, split: Split) -> Iterator[tuple[DuckDBPyConnection, int]]:
    """A connection that can draw examples from the training and validation days, and how many there are."""
    months = month_of(split.first_day), month_of(split.validate_until)
    with connect(home, first_day=split.first_day, train_until=split.train_until, last_day=split.validate_until) as db:
        for table in (FEATURES, FLIGHTS):
            Slice.of(home, table, *months).bind(db)
        [(available, outdated)] = db.execute(
            "select count(*), min(flight_date) filter (hub_departures is null) from features "
            "where flight_date between getvariable('first_day') and getvariable('last_day')"
        ).fetchall()
        if outdated:
            raise UserError(f"the features of {month_of(outdated)} are an earlier release's: ingest those months again")
        yield db, available


def _sample(db: DuckDBPyConnection, share: float) -> pa.Table:
    set_variables(db, share=share)
    return db.sql(f"{query('modelling/example_rows')} order by luck").to_arrow_table()


def _examples(db: DuckDBPyConnection, share: float, inputs: Inputs) -> Examples:
    set_variables(db, share=share)
    select = query("modelling/example_rows")
    [(count,)] = db.execute(f"select count(*) from ({select})").fetchall()
    columns = ", ".join([*inputs.names, "dep_delay_min", "is_validation", "luck"])
    db.execute("set preserve_insertion_order = false")
    return Examples.read(stream(db, f"select {columns} from ({select})"), count, inputs)


def load(version: Version, is_trial: bool = False) -> "Forecaster":
    share_cores()
    from knockon.models.default.model import Forecaster

    return Forecaster.load(version.folder / "network", version.folder / "blend", is_trial)


def level_of(rows: pa.Table, levels: pa.Table) -> Floats:
    """Each row's shift: that of its day, interpolated between horizons, or none."""
    shifts, day, horizon = np.zeros(rows.num_rows), rows["flight_date"].to_numpy(), numbers(rows, "horizon_min")
    for each in np.unique(levels["flight_date"].to_numpy()):
        known = levels.filter(levels["flight_date"].to_numpy() == each).sort_by("horizon_min")
        shifts[day == each] = np.interp(horizon[day == each], numbers(known, "horizon_min"), numbers(known, "shift"))
    return shifts


def _levels(version: Version, model: "Forecaster", month: str, days: list[date]) -> pa.Table:
    """For each day and horizon, what the outcomes known before its first cutoff say of the model's level."""
    home, window = version.home, timedelta(days=WINDOW_DAYS)
    since = max(version.split.validate_until + timedelta(days=1), days[0] - window - timedelta(days=4))
    with connect(home, first_day=since, train_until=since, last_day=days[-1]) as db:
        for table in (FEATURES, FLIGHTS):
            Slice.trailing(home, table, month, 1).bind(db)
        # The share is fixed by the model, so that no later day has a say in which flights are drawn.
        rows = _sample(db, model.blend.about["level_share"])
    rows = rows.filter(pc.field("dep_delay_min").is_valid())
    chance = model.distribution(rows).summary()["p_late"] if rows.num_rows else np.zeros(0)
    delay, sched_dep, horizon = (
        numbers(rows, "dep_delay_min"),
        rows["sched_dep_utc"].to_numpy(),
        numbers(rows, "horizon_min"),
    )
    # That a flight was not cancelled after all is known an hour after it left.
    settled = sched_dep + (delay.clip(min=0) + 60).astype("timedelta64[m]")
    found = []
    for day in days:
        for horizon_min in home.settings.horizons_min:
            known_utc = datetime.combine(day, time()) - EARLIEST_LOCAL_DAY - timedelta(minutes=horizon_min)
            seen = (horizon == horizon_min) & (settled <= known_utc) & (sched_dep > known_utc - window)
            age_days = (np.datetime64(known_utc) - sched_dep[seen]) / np.timedelta64(1, "D")
            shift = level_shift(chance[seen], delay[seen] > LATE_MIN, age_days)
            found.append(
                {"flight_date": day, "horizon_min": horizon_min, "known_utc": known_utc, "shift": round(shift, 4)}
            )
    return pa.Table.from_pylist(found)


def _forecast(version: Version, month: str, days: list[date]) -> Iterator[tuple[pa.Table, pa.Table]]:
    # Only a comparison of versions asks for days that the model has learned from. Its trial has not.
    model = load(version, is_trial=days[0] <= version.split.validate_until)
    levels = unsent = _levels(version, model, month, days)
    with connect(version.home, days=days) as db:
        Slice.trailing(version.home, FEATURES, month).bind(db)
        for rows in stream(db, "select * from features where flight_date in getvariable('days')"):
            forecast = model.predict(rows, level_of(rows, levels)) | {"reasons": model.reasons(rows)}
            yield pa.table({name: rows[name] for name in (*KEY, "horizon_min", "cutoff_utc")} | forecast), unsent
            unsent = levels.slice(0, 0)


def _digest_inputs(version: Version, month: str) -> str:
    return digest([Slice.trailing(version.home, table, month, 1).digest for table in (FEATURES, FLIGHTS)])


SCORER = Scorer(NAME, (PREDICTIONS, FORECAST_LEVELS), _forecast, _digest_inputs)
