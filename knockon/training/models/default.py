"""Train the default model and score with it. Its network needs torch and its trees XGBoost, so they are two steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.models.default.distribution import Bins
from knockon.models.default.examples import Examples, choose_inputs
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.logit_offset import WINDOW_DAYS, logit_offset
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.inputs import Floats, Inputs, numbers
from knockon.models.target import Target
from knockon.months import month_of
from knockon.progress import log
from knockon.rules import CUTOFF_READ_DAYS
from knockon.schema import KEY
from knockon.schema.inputs import INPUT_TRAITS
from knockon.storage.database import fetch_rows, query, set_variables
from knockon.storage.files import read_json
from knockon.storage.home import Home
from knockon.training.datasets import connect_to_days, features_to_score, in_batches, prediction_rows
from knockon.training.model_spec import ScoringJob, TrainingJob
from knockon.training.split import Split
from knockon.training.threads import limit_openmp_spinning
from knockon.training.versions import Version

if TYPE_CHECKING:
    from knockon.models.default.model import DefaultModel

NETWORK, BLEND = "network", "blend"
CASES_FILE, CASE_VECTORS_FILE = "cases.parquet", "case_vectors.npy"
INPUT_CHOICE_ROWS = 200_000
CASES = 40_000
OFFSET_ROWS_A_DAY = 15_000
OFFSET_SHARE_KEY = "level_share"  # in the blend's stored figures
EARLIEST_DAY_START = timedelta(hours=12)  # no airport's day starts earlier than this before the UTC day does


def network_examples(home: Home, target: Target, split: Split) -> tuple[Inputs, Examples]:
    with _connect_for_sampling(home, target, split) as (db, available):
        inputs = choose_inputs(_sample(db, INPUT_CHOICE_ROWS / available), list(INPUT_TRAITS))
        return inputs, _read_examples(db, home.settings.default.network_rows / available, inputs)


def train_network(job: TrainingJob, folder: Path) -> None:
    from knockon.models.default import train_network

    config = job.home.settings.default
    inputs, examples = network_examples(job.home, job.target, job.split)
    groups = InputGroups.of(inputs.names, INPUT_TRAITS)
    encoder, holdout_layers, layers, curve = train_network.train_network(
        examples, inputs, groups, Bins(job.target), config, _log
    )
    StoredNetwork(inputs, encoder, layers).save(folder, holdout_layers, {"loss_curve": curve})


def train_blend(job: TrainingJob, folder: Path) -> None:
    limit_openmp_spinning()
    from knockon.models.default import train_blend

    config, split = job.home.settings.default, job.split
    with job.version.reading(NETWORK) as stored:
        holdout_network, network = StoredNetwork.load(stored, holdout=True), StoredNetwork.load(stored)
    with _connect_for_sampling(job.home, job.target, split) as (db, available):
        examples = _read_examples(db, config.tree_rows / available, network.inputs)
        cases = _with_outcome(_sample(db, CASES / available))
    groups = InputGroups.of(network.inputs.names, INPUT_TRAITS)
    model, holdout_trees = train_blend.train_blend(
        examples, holdout_network, network, groups, Bins(job.target), config, _log
    )
    days = (split.validate_until - split.first_day).days + 1
    model.blend.about[OFFSET_SHARE_KEY] = OFFSET_ROWS_A_DAY * days / available
    model.save(folder, holdout_trees)
    np.save(folder / CASE_VECTORS_FILE, model.embed(model.matrix(cases)).astype(np.float16))
    kept = cases.select([*KEY, "sched_dep_utc", "delay_min"]).rename_columns({"delay_min": job.target.delay_column})
    pyarrow.parquet.write_table(kept, folder / CASES_FILE)


def summarise_network(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / "network.json")
    return {**stored.get("about", {}), "dropped_inputs": stored["inputs"]["dropped"]}


def summarise_blend(folder: Path) -> dict[str, Any]:
    about = read_json(folder / "blend.json")["about"]
    return {name: about[name] for name in ("validation_auc", "loss_curve") if name in about}


def load(version: Version, target: Target, holdout: bool = False) -> DefaultModel:
    limit_openmp_spinning()
    from knockon.models.default.model import DefaultModel

    with version.reading(NETWORK) as folder:
        network = StoredNetwork.load(folder, holdout)
    with version.reading(BLEND) as folder:
        return DefaultModel.load(network, folder, target, INPUT_TRAITS, holdout)


def load_cases(version: Version) -> tuple[pa.Table, Floats]:
    """The training rows that the version keeps as similar cases, and their vectors."""
    with version.reading(BLEND) as folder:
        return pyarrow.parquet.read_table(folder / CASES_FILE), np.load(folder / CASE_VECTORS_FILE).astype(np.float32)


def predict(job: ScoringJob) -> Iterator[tuple[pa.Table, pa.Table]]:
    # Promotion asks for validation days. The model has learned from those, but its holdout model has not.
    model = load(job.version, job.target, holdout=job.days[0] <= job.version.split.validate_until)
    offsets = _daily_offsets(job, model)
    for index, rows in enumerate(features_to_score(job)):
        forecast = model.predict(rows, offsets_for(rows, offsets)) | {"reasons": model.reasons(rows)}
        yield prediction_rows(rows, forecast), offsets if index == 0 else offsets[:0]


def offsets_for(rows: pa.Table, offsets: pa.Table) -> Floats:
    """Each row's logit offset: that of its day, interpolated between horizons, or zero."""
    result, day, horizon = np.zeros(rows.num_rows), rows["flight_date"].to_numpy(), numbers(rows, "horizon_min")
    for each in np.unique(offsets["flight_date"].to_numpy()):
        of_day = offsets.filter(offsets["flight_date"].to_numpy() == each).sort_by("horizon_min")
        result[day == each] = np.interp(horizon[day == each], numbers(of_day, "horizon_min"), numbers(of_day, "shift"))
    return result


def _daily_offsets(job: ScoringJob, model: DefaultModel) -> pa.Table:
    """The rows of `forecast_levels`. Each day's offset uses only the outcomes known before that day's first cutoff."""
    window = timedelta(days=WINDOW_DAYS)
    first_unlearned = job.version.split.validate_until + timedelta(days=1)
    since = max(first_unlearned, job.days[0] - window - timedelta(days=CUTOFF_READ_DAYS + 1))
    with connect_to_days(job.home, job.target, (since, job.days[-1]), train_until=since) as db:
        # The share was fixed in training, so the number of flights on later days cannot change which rows are drawn.
        rows = _with_outcome(_sample(db, model.blend.about[OFFSET_SHARE_KEY]))
    chance = model.distribution(rows).summary()[job.target.p_late] if rows.num_rows else np.zeros(0)
    is_late, horizon = job.target.is_late(rows), numbers(rows, "horizon_min")
    sched_dep, known_at = rows["sched_dep_utc"].to_numpy(), rows["known_at"].to_numpy().astype("datetime64[m]")
    offsets = []
    for day in job.days:
        for horizon_min in job.home.settings.horizons_min:
            known_utc = datetime.combine(day, time()) - EARLIEST_DAY_START - timedelta(minutes=horizon_min)
            used = (horizon == horizon_min) & (known_at <= np.datetime64(known_utc)) & (sched_dep > known_utc - window)
            age_days = (np.datetime64(known_utc) - sched_dep[used]) / np.timedelta64(1, "D")
            offset = round(logit_offset(chance[used], is_late[used], age_days), 4)
            offsets.append({"flight_date": day, "horizon_min": horizon_min, "known_utc": known_utc, "shift": offset})
    return pa.Table.from_pylist(offsets)


@contextmanager
def _connect_for_sampling(home: Home, target: Target, split: Split) -> Iterator[tuple[DuckDBPyConnection, int]]:
    """A connection to the training and validation days, and how many rows of features they have."""
    with connect_to_days(home, target, (split.first_day, split.validate_until), train_until=split.train_until) as db:
        [(available, outdated)] = fetch_rows(db, "training/feature_counts")
        if outdated:
            raise UserError(f"the features of {month_of(outdated)} are an earlier release's: ingest those months again")
        yield db, available


def _sample(db: DuckDBPyConnection, share: float) -> pa.Table:
    set_variables(db, share=share)
    return db.sql(query("training/sampled_rows")).order("sample_hash").to_arrow_table()


def _with_outcome(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.field("delay_min").is_valid())


def _read_examples(db: DuckDBPyConnection, share: float, inputs: Inputs) -> Examples:
    set_variables(db, share=share)
    rows = db.sql(query("training/sampled_rows"))
    [(count,)] = rows.aggregate("count(*)").fetchall()
    columns = ", ".join([*inputs.names, "delay_min", "is_cancelled", "is_validation", "sample_hash"])
    db.execute("set preserve_insertion_order = false")
    return Examples.read(in_batches(rows.project(columns)), count, inputs)


def _log(line: str) -> None:
    log(f"Default model: {line}")
