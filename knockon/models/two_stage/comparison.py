"""The AbsorbScore paper's tables I and II: its baselines and its two stages, on the same rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from knockon.models.calibration import f_beta_threshold
from knockon.models.inputs import Flags, Floats, Inputs, numbers
from knockon.models.target import Target
from knockon.models.two_stage.absorption import airport_carrier_buffers, delay_absorbed, train_stage_one
from knockon.models.two_stage.config import TwoStageConfig
from knockon.models.two_stage.departure import LEFT_OUT, train_stage_two
from knockon.progress import log

FULL_MODEL = "two_stage"


@dataclass(frozen=True)
class Comparison:
    p_late: dict[str, Floats]  # each contender's, for the test rows
    thresholds: list[dict[str, Any]]


def compare(
    training: pa.Table,
    validation: pa.Table,
    test: pa.Table,
    candidates: Sequence[str],
    target: Target,
    config: TwoStageConfig,
) -> Comparison:
    inputs = Inputs.fit(training, [name for name in candidates if name not in LEFT_OUT])
    p_late, held_out = {}, (validation, test)
    thresholds: list[dict[str, Any]] = []
    for name, baseline in _baselines(inputs, config.seed).items():
        log(f"Comparison: training {name} on {training.num_rows:,} rows")
        p_late[name] = baseline.fit(inputs.matrix(training), target.is_late(training)).predict_proba(
            inputs.matrix(test)
        )[:, 1]

    stage_one, out_of_fold = train_stage_one(training, config)
    scores = [out_of_fold, *map(stage_one.absorb_score, held_out)]
    for name, absorb_scores in (("xgboost", [np.full_like(score, np.nan) for score in scores]), (FULL_MODEL, scores)):
        stage_two = train_stage_two(
            training, absorb_scores[0], validation, absorb_scores[1], candidates, target, config
        )
        chances = [
            stage_two.predict(rows, score, target)[target.p_late]
            for rows, score in zip(held_out, absorb_scores[1:], strict=True)
        ]
        p_late[name] = chances[1]
        thresholds += _confusions(name, held_out, chances, [target.is_late(rows) for rows in held_out])

    buffers = airport_carrier_buffers(training)
    labels = [delay_absorbed(rows, buffers) for rows in held_out]
    chances = [np.where(has_label, score, np.nan) for (has_label, _), score in zip(labels, scores[1:], strict=True)]
    return Comparison(
        p_late, [*thresholds, *_confusions("stage_one", held_out, chances, [label for _, label in labels])]
    )


def _baselines(inputs: Inputs, seed: int) -> dict[str, Any]:
    codes, values = slice(len(inputs.categories)), slice(len(inputs.categories), len(inputs.names))
    # On raw minutes a few day-long delays would set every slope, which would make the baseline unfairly weak.
    ranks = QuantileTransformer(n_quantiles=100, output_distribution="normal", random_state=seed)
    scaled = make_pipeline(ranks, SimpleImputer(add_indicator=True), StandardScaler())
    linear = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), codes), (scaled, values)
    )
    return {
        "logistic_regression": make_pipeline(linear, LogisticRegression(max_iter=300, tol=1e-3)),
        "decision_tree": DecisionTreeClassifier(max_depth=10, min_samples_leaf=100, random_state=seed),
        "random_forest": RandomForestClassifier(80, min_samples_leaf=15, max_samples=0.3, n_jobs=-1, random_state=seed),
    }


def _confusions(
    contender: str, held_out: Sequence[pa.Table], chances: Sequence[Floats], outcomes: Sequence[Flags]
) -> Iterator[dict[str, Any]]:
    """At each horizon, the test rows' confusion matrix at one half and at the validation rows' best threshold."""
    horizons = [numbers(rows, "horizon_min") for rows in held_out]
    for horizon in np.unique(horizons[1]):
        tuning, tested = ((each == horizon) & ~np.isnan(chance) for each, chance in zip(horizons, chances, strict=True))
        if not (outcomes[0][tuning].any() and tested.any()):
            continue
        best = f_beta_threshold(chances[0][tuning], outcomes[0][tuning], beta=1)
        for choice, threshold in (("half", 0.5), ("best_f1", best)):
            about = {"contender": contender, "horizon_min": int(horizon), "choice": choice, "threshold": threshold}
            yield about | confusion(chances[1][tested] >= threshold, outcomes[1][tested])


def confusion(answer: Flags, truth: Flags) -> dict[str, float | None]:
    found: dict[str, float | None] = {"accuracy": float((answer == truth).mean())}
    for side, kind, predicted, actual in (("yes", "positives", answer, truth), ("no", "negatives", ~answer, ~truth)):
        right = int((predicted & actual).sum())
        found |= {f"true_{kind}": right, f"false_{kind}": int(predicted.sum()) - right}
        for name, out_of in (
            ("precision", predicted.sum()),
            ("recall", actual.sum()),
            ("f1", (predicted.sum() + actual.sum()) / 2),
        ):
            found[f"{name}_{side}"] = float(right / out_of) if out_of else None
    return found
