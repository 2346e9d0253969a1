"""Stage I (sections IV-B and IV-C): the chance that a turn absorbs the delay that its aircraft brings in."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import pyarrow as pa
from catboost import CatBoostClassifier, Pool
from sklearn.metrics import roc_auc_score

from knockon.models.inputs import FOLDS, Flags, Floats, Indices, Inputs, folds_of, numbers
from knockon.models.loss_curves import points_up_to
from knockon.models.two_stage.config import TwoStageConfig
from knockon.models.two_stage.tuning import Parameters, sample, tune
from knockon.progress import log
from knockon.rules import LONGEST_TURN_MIN

FEWEST_OF_A_CLASS = 25
INPUTS = (
    "origin",
    "carrier",
    "horizon_min",
    "month_of_year",
    "dep_hour",
    "distance_km",
    "prev1_state",
    "prev1_gap_min",
    "inbound_delay_min",
    "turn_slack_min",
    "origin_utilisation",
    "origin_mean_delay_1h_min",
    "origin_wind_speed_ms",
    "origin_precipitation_mm",
    "origin_visibility_km",
    "origin_humidity_pct",
    "origin_weather_severity",
    "hour_x_low_visibility",
    "turn_x_severity",
)
STARTING_PARAMETERS = {"depth": 6, "learning_rate": 0.15, "l2_leaf_reg": 5.0}
TREES, TUNING_TREES = 200, 60


def airport_carrier_buffers(rows: pa.Table) -> pd.Series:
    """B(a, c): the mean of scheduled minus actual turn time, over turns under five hours, each counted once."""
    turns = rows.select(["flight_id", "origin", "carrier", "sched_turn_min", "actual_turn_min"]).to_pandas()
    turns = turns[(turns.sched_turn_min < LONGEST_TURN_MIN) & (turns.actual_turn_min < LONGEST_TURN_MIN)]
    turns = turns.drop_duplicates("flight_id")
    return (turns.sched_turn_min - turns.actual_turn_min).groupby([turns.origin, turns.carrier]).mean()


def delay_absorbed(rows: pa.Table, buffers: pd.Series) -> tuple[Flags, Flags]:
    """Which rows have the label (those with a late inbound), and the label: D_prev - D_dep >= B(a, c)."""
    pairs = pd.MultiIndex.from_frame(rows.select(["origin", "carrier"]).to_pandas())
    buffer = buffers.reindex(pairs).to_numpy(float)
    inbound = numbers(rows, "prev_arr_delay_min")
    return (inbound > 0) & ~np.isnan(buffer), inbound - numbers(rows, "dep_delay_min") >= buffer


@dataclass(frozen=True)
class StageOne:
    inputs: Inputs
    classifier: CatBoostClassifier | None  # None where too few turns were seen, as in a file without tails
    about: dict[str, Any]

    def absorb_score(self, rows: pa.Table) -> Floats:
        """NaN where no inbound is known. Whether the inbound turned out late is hindsight, so that plays no part."""
        score = np.full(rows.num_rows, np.nan, np.float32)
        has_inbound = _has_inbound(rows)
        if self.classifier is not None and has_inbound.any():
            pool = _pool(self.inputs, self.inputs.matrix(rows)[has_inbound])
            score[has_inbound] = self.classifier.predict_proba(pool)[:, 1]
        return score

    def save(self, folder: Path) -> None:
        if self.classifier is not None:
            self.classifier.save_model(str(folder / "catboost.cbm"))
        (folder / "stage.json").write_text(json.dumps({"inputs": asdict(self.inputs), "about": self.about}, indent=1))

    @classmethod
    def load(cls, folder: Path) -> "StageOne":
        stored, trees = json.loads((folder / "stage.json").read_text()), folder / "catboost.cbm"
        classifier = CatBoostClassifier().load_model(str(trees)) if trees.exists() else None
        return cls(Inputs(**stored["inputs"]), classifier, stored["about"])


def train_stage_one(rows: pa.Table, config: TwoStageConfig) -> tuple[StageOne, Floats]:
    """The model, and each training row's AbsorbScore from a model that never saw that row's label."""
    candidates = [name for name in INPUTS if name in rows.column_names]
    inputs, buffers, folds = Inputs.fit(rows, candidates), airport_carrier_buffers(rows), folds_of(rows)
    has_label, label = delay_absorbed(rows, buffers)
    has_inbound = _has_inbound(rows)
    labelled = np.flatnonzero(has_label & has_inbound)
    out_of_fold = np.full(rows.num_rows, np.nan, np.float32)
    rarer_class = min(len(rows["aircraft_day"].take(labelled[label[labelled] == side]).unique()) for side in (0, 1))
    if rarer_class < FEWEST_OF_A_CLASS:
        log("Stage I: too few late inbound aircraft to learn from, so there is no AbsorbScore")
        return StageOne(inputs, None, {"labelled_rows": len(labelled)}), out_of_fold
    matrix = inputs.matrix(rows)

    def fit(parameters: Parameters, chosen: Indices, trees: int) -> CatBoostClassifier:
        chosen = sample(chosen, config.stage_one_rows, config.seed)
        fixed = {"random_seed": config.seed, "max_ctr_complexity": 1, "one_hot_max_size": 32, "border_count": 64}
        classifier = CatBoostClassifier(trees, **parameters, **fixed, verbose=False, allow_writing_files=False)
        return classifier.fit(_pool(inputs, matrix[chosen], label[chosen]))

    def fit_and_predict(parameters: Parameters, chosen: Indices, held: Indices, trees: int = TUNING_TREES) -> Floats:
        return np.asarray(fit(parameters, chosen, trees).predict_proba(_pool(inputs, matrix[held]))[:, 1])

    log(f"Stage I: tuning CatBoost; {len(labelled):,} rows have a late inbound")
    tuned = tune(fit_and_predict, labelled, label, folds, _suggest, STARTING_PARAMETERS, config)
    for fold in range(FOLDS):
        log(f"Stage I: out-of-fold AbsorbScores, fold {fold + 1} of {FOLDS}")
        if len(held := np.flatnonzero(has_inbound & (folds == fold))):
            out_of_fold[held] = fit_and_predict(tuned.parameters, labelled[folds[labelled] != fold], held, TREES)
    classifier = fit(tuned.parameters, labelled, TREES)
    losses = classifier.evals_result_["learn"]["Logloss"]
    about = {
        "gain": dict(zip(inputs.names, classifier.feature_importances_.tolist(), strict=True)),
        "labelled_rows": len(labelled),
        "loss_curve": [
            {"trees": int(count), "training_loss": losses[count - 1]} for count in points_up_to(len(losses))
        ],
        "out_of_fold_auc": float(roc_auc_score(label[labelled], out_of_fold[labelled])),
        "tuning": asdict(tuned),
        "buffers_min": {f"{airport} {carrier}": round(value, 2) for (airport, carrier), value in buffers.items()},
    }
    return StageOne(inputs, classifier, about), out_of_fold


def _suggest(trial: optuna.Trial) -> Parameters:
    return {
        "depth": trial.suggest_int("depth", 4, 8),
        "learning_rate": trial.suggest_float("learning_rate", 0.05, 0.25, log=True),
        "l2_leaf_reg": trial.suggest_float("l2_leaf_reg", 1, 30, log=True),
    }


def _has_inbound(rows: pa.Table) -> Flags:
    return ~np.isnan(numbers(rows, "inbound_delay_min"))


def _pool(inputs: Inputs, matrix: Floats, label: Flags | None = None) -> Pool:
    frame = pd.DataFrame(matrix, columns=inputs.names)
    frame = frame.fillna(dict.fromkeys(inputs.categories, -1)).astype(dict.fromkeys(inputs.categories, "int32"))
    return Pool(frame, None if label is None else label.astype(np.int8), cat_features=list(inputs.categories))
