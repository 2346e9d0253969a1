"""Train the default model. Its networks need torch and its trees XGBoost, so they are two steps."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from knockon.models.default.similar_cases import FORECAST_COLUMNS, Cases, choose_cases
from knockon.models.default.stored_network import DEPARTURE_FILES, EN_ROUTE_FILES, StoredNetwork
from knockon.models.evaluation import evaluate
from knockon.models.inputs import numbers
from knockon.models.target import ARRIVAL, DEPARTURE
from knockon.progress import log
from knockon.schema import KEY
from knockon.storage.database import fetch_table
from knockon.storage.files import read_json
from knockon.training.datasets import connect_to_days
from knockon.training.model_spec import TrainingJob
from knockon.training.models.default_examples import blend_examples, network_examples
from knockon.training.models.default_scoring import load_networks

if TYPE_CHECKING:
    from knockon.models.default.examples import Examples
    from knockon.models.default.model import DefaultModel
    from knockon.models.default.outlook import Correlations

OUTLOOK_ROWS = 400_000
CASE_CANDIDATES = 300_000
FEWEST_ARRIVALS = 100


def train_network(job: TrainingJob, folder: Path) -> None:
    from knockon.models.default import objectives, train_network
    from knockon.models.default.distribution import Bins

    departures, arrivals = network_examples(job.home, job.split)
    tasks: list[tuple[Any, ...]] = [(departures, objectives.DepartureObjective(Bins(DEPARTURE)), DEPARTURE_FILES)]
    if len(arrivals.examples().rows(validation=False)) >= FEWEST_ARRIVALS:
        tasks.append((arrivals, objectives.EnRouteObjective(), EN_ROUTE_FILES))
    else:
        _log("the training days have too few arrivals to learn from, so it will forecast only departures")
    for rows, objective, files in tasks:
        encoder, holdout_layers, layers, curve = train_network.train_network(
            rows.examples(), rows.inputs, rows.groups, objective, job.home.settings.default, _log
        )
        network = StoredNetwork(rows.inputs, rows.groups, encoder, layers)
        network.save(folder, files, holdout_layers, {"loss_curve": curve} if files is DEPARTURE_FILES else {})


def train_blend(job: TrainingJob, folder: Path) -> None:
    from knockon.models.default import train_blend
    from knockon.models.default.model import DefaultModel

    settings = job.home.settings
    (holdout_network, holdout_en_route), (network, _) = (
        load_networks(job.version, holdout) for holdout in (True, False)
    )
    examples, flights, validation = blend_examples(job.home, job.split, network.inputs)
    holdout_trees, trees, blend = train_blend.train_blend(
        examples, holdout_network, network, settings.horizons_min, settings.default, _log
    )
    holdout_model = DefaultModel(holdout_network, holdout_trees, blend, holdout_en_route)
    blend.about.update(_validation_auc(holdout_model, validation))
    blend = replace(blend, correlations=_correlations(holdout_model, job))
    holdout_trees.save(folder, holdout=True)
    trees.save(folder, holdout=False)
    blend.save(folder)
    _cases(DefaultModel(network, trees, blend, None), examples, flights).save(folder)


def _correlations(model: DefaultModel, job: TrainingJob) -> Correlations:
    """The examples are single flights, and this needs whole hours, so it reads the validation days' stored features."""
    from knockon.models.default import outlook

    variables = {"row_limit": OUTLOOK_ROWS, "last_learned_day": job.split.validate_until}
    with connect_to_days(job.home, job.target, job.split.validation_days, 0, **variables) as db:
        rows = fetch_table(db, "training/outlook_rows")
    if not rows.num_rows:
        return outlook.UNFITTED
    flights = outlook.hourly_rows(rows, rows["horizon_min"], model.predict_departure(rows, np.zeros(len(rows))))
    return outlook.fit_correlations(flights.append_column("has_failed", rows["has_failed"]))


def _validation_auc(model: DefaultModel, rows: pa.Table) -> dict[str, dict[str, float | None]]:
    """By target and horizon. Drift is measured against these in a version's first month."""
    if not rows.num_rows:
        return {}
    no_offset = np.zeros(rows.num_rows)
    forecast = model.predict(rows, model.departure(rows, no_offset), no_offset)
    delay, horizon = numbers(rows, "delay_min"), numbers(rows, "horizon_min")
    figures = {}
    for target, outcome in ((DEPARTURE, delay), (ARRIVAL, delay + numbers(rows, "lost_min"))):
        if target.p_late in forecast:
            scored = pa.table({target.p_late: forecast[target.p_late], "delay_min": outcome})
            figures[f"validation_{target.prefix}auc"] = {
                str(int(each)): evaluate(scored.filter((horizon == each) & ~np.isnan(outcome)), target).get("auc")
                for each in np.unique(horizon)
            }
    return figures


def _cases(model: DefaultModel, examples: Examples, flights: pa.Table) -> Cases:
    from knockon.models.default.model import in_parallel

    candidates = examples.rows()[:CASE_CANDIDATES]

    def forecast(part: slice) -> pa.Table:
        matrix = examples.floats(candidates[part])
        summary = model.distribution(matrix, model.inputs.column(matrix, "horizon_min")).summary()
        return pa.table({name: summary[name] for name in FORECAST_COLUMNS})

    forecasts = pa.concat_tables(in_parallel(forecast, len(candidates)))
    chosen = choose_cases(numbers(forecasts, DEPARTURE.median))
    kept = candidates[chosen]
    columns = {name: flights[name].take(kept) for name in (*KEY, "sched_dep_utc")}
    columns |= {name: forecasts[name].take(chosen) for name in FORECAST_COLUMNS}
    columns[DEPARTURE.delay_column] = examples.delay_min[kept].astype(np.int32)
    return Cases(pa.table(columns), model.embed(examples.floats(kept)))


def summarise_network(folder: Path) -> dict[str, Any]:
    stored = read_json(folder / DEPARTURE_FILES.description)
    return {**stored.get("about", {}), "dropped_inputs": stored["inputs"]["dropped"]}


def summarise_blend(folder: Path) -> dict[str, Any]:
    about = read_json(folder / "blend.json")["about"]
    return {name: about[name] for name in ("validation_auc", "validation_arr_auc", "loss_curve") if name in about}


def _log(line: str) -> None:
    log(f"Default model: {line}")
