"""Stage II (section IV-E): the chance of leaving late, from the features and the AbsorbScore."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pyarrow as pa
import xgboost
from sklearn.metrics import roc_auc_score

from knockon.models.calibration import Platt, f_beta_threshold
from knockon.models.inputs import Flags, Floats, Indices, Inputs, folds_of, numbers
from knockon.models.loss_curves import tree_loss_curve
from knockon.models.target import Target
from knockon.models.two_stage.config import TwoStageConfig
from knockon.models.two_stage.tuning import Parameters, tune
from knockon.progress import log

# Trees that can split hundreds of airports into any two sets would memorise the training days.
LEFT_OUT = ("origin", "dest")
STARTING_PARAMETERS = {"max_depth": 6, "min_child_weight": 100.0, "colsample_bynode": 0.4, "reg_lambda": 50.0}
MOST_TREES, TUNING_TREES, PATIENCE = 800, 60, 40


@dataclass(frozen=True)
class StageTwo:
    inputs: Inputs
    booster: xgboost.Booster
    calibration: Platt
    threshold: float
    about: dict[str, Any]

    def predict(self, rows: pa.Table, absorb_score: Floats, target: Target) -> dict[str, Any]:
        margin = self.booster.inplace_predict(
            self.inputs.matrix(_with_score(rows, absorb_score)), predict_type="margin"
        )
        p_late = self.calibration.chance(margin, numbers(rows, "horizon_min"))
        score = pa.array(absorb_score, from_pandas=True)
        return {target.p_late: p_late, target.is_late_predicted: p_late >= self.threshold, "absorb_score": score}

    def save(self, folder: Path) -> None:
        self.booster.save_model(folder / "xgboost.ubj")
        stored = {"inputs": asdict(self.inputs), "calibration": asdict(self.calibration)}
        (folder / "stage.json").write_text(
            json.dumps(stored | {"threshold": self.threshold, "about": self.about}, indent=1)
        )

    @classmethod
    def load(cls, folder: Path) -> "StageTwo":
        stored, booster = (
            json.loads((folder / "stage.json").read_text()),
            xgboost.Booster(model_file=folder / "xgboost.ubj"),
        )
        return cls(
            Inputs(**stored["inputs"]), booster, Platt(**stored["calibration"]), stored["threshold"], stored["about"]
        )


def train_stage_two(
    training: pa.Table,
    out_of_fold: Floats,
    validation: pa.Table,
    validation_score: Floats,
    candidates: Sequence[str],
    target: Target,
    config: TwoStageConfig,
) -> StageTwo:
    """Trees are fitted and tuned on `training`. `validation` stops them, calibrates them and sets the threshold."""
    training, validation = _with_score(training, out_of_fold), _with_score(validation, validation_score)
    inputs = Inputs.fit(training, [name for name in (*candidates, "absorb_score") if name not in LEFT_OUT])
    if inputs.dropped:
        log(f"Stage II: dropped as mostly missing in the training days: {', '.join(inputs.dropped)}")
    matrix, late = inputs.matrix(training), target.is_late(training)
    late_weight = float((~late).sum() / late.sum())
    fixed = {
        "objective": "binary:logistic",
        "eval_metric": "auc",
        "scale_pos_weight": late_weight,
        "subsample": 0.8,
        "max_bin": 128,
        "seed": config.seed,
    }

    def dataset(values: Floats, label: Flags, like: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
        kinds = ["c" if name in inputs.categories else "q" for name in inputs.names]
        return xgboost.QuantileDMatrix(
            values, label, ref=like, max_bin=128, feature_types=kinds, enable_categorical=True
        )

    def fit_and_predict(parameters: Parameters, chosen: Indices, held: Indices) -> Floats:
        booster = xgboost.train(fixed | parameters | {"eta": 0.15}, dataset(matrix[chosen], late[chosen]), TUNING_TREES)
        return np.asarray(booster.inplace_predict(matrix[held]))

    log("Stage II: tuning XGBoost")
    tuned = tune(fit_and_predict, np.arange(len(late)), late, folds_of(training), _suggest, STARTING_PARAMETERS, config)
    log(f"Stage II: fitting on {len(late):,} rows")
    validation_matrix, validation_late, fitted_on = (
        inputs.matrix(validation),
        target.is_late(validation),
        dataset(matrix, late),
    )
    booster = xgboost.train(
        fixed | tuned.parameters | {"eta": 0.05},
        fitted_on,
        MOST_TREES,
        evals=[(dataset(validation_matrix, validation_late, fitted_on), "validation")],
        callbacks=[xgboost.callback.EarlyStopping(rounds=PATIENCE, maximize=True, save_best=True)],
        verbose_eval=False,
    )

    # Class weighting inflates the raw chances, so they are recalibrated before anyone sees them.
    margin, horizon = (
        booster.inplace_predict(validation_matrix, predict_type="margin"),
        numbers(validation, "horizon_min"),
    )
    calibration = Platt.fit(margin, validation_late, horizon)
    threshold = f_beta_threshold(calibration.chance(margin, horizon), validation_late, config.f_beta)
    gains = {
        inputs.names[int(name[1:])]: gain for name, gain in booster.get_score(importance_type="total_gain").items()
    }
    about = {
        "training_rows": len(late),
        "trees": booster.num_boosted_rounds(),
        "validation_auc": {
            str(int(value)): float(roc_auc_score(validation_late[horizon == value], margin[horizon == value]))
            for value in np.unique(horizon)
        },
        "scale_pos_weight": late_weight,
        "tuning": asdict(tuned),
        "gain": gains,
        "loss_curve": tree_loss_curve(booster, (matrix, late), (validation_matrix, validation_late), late_weight),
    }
    return StageTwo(inputs, booster, calibration, threshold, about)


def _suggest(trial: optuna.Trial) -> Parameters:
    return {
        "max_depth": trial.suggest_int("max_depth", 5, 9),
        "min_child_weight": trial.suggest_float("min_child_weight", 30, 300, log=True),
        "colsample_bynode": trial.suggest_float("colsample_bynode", 0.2, 0.7),
        "reg_lambda": trial.suggest_float("reg_lambda", 10, 300, log=True),
    }


def _with_score(rows: pa.Table, absorb_score: Floats) -> pa.Table:
    return rows.append_column("absorb_score", pa.array(absorb_score, from_pandas=True))
