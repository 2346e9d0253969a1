"""Train the trees, and settle on the validation days how far to trust them and the blend."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import xgboost

from knockon.models.calibration import Platt, sigmoid
from knockon.models.default.config import DefaultConfig
from knockon.models.default.encoding import with_outages
from knockon.models.default.examples import Examples
from knockon.models.default.model import Blend, Forecaster, without_tails
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.default.themes import EASE, TROUBLE, matching
from knockon.models.evaluation import evaluate, yes_or_no
from knockon.models.inputs import LATE_MIN, Flags, Floats, Indices

BINS = 64
SHARED = {"objective": "binary:logistic", "colsample_bynode": 0.25, "subsample": 0.7, "max_bin": BINS, "reg_lambda": 50}
LATE = SHARED | {"max_depth": 6, "eta": 0.08, "min_child_weight": 60}
CANCELLATION = SHARED | {"max_depth": 5, "eta": 0.12, "min_child_weight": 10}
TREE_SHARES = np.array([0.2, 0.3, 0.4, 0.5])


def train_blend(
    examples: Examples, trial: StoredNetwork, final: StoredNetwork, config: DefaultConfig, report: Callable[[str], None]
) -> tuple[Forecaster, xgboost.Booster]:
    """The model, which has learned from the validation days too, and the trial's trees, which have not."""
    inputs, rng, seed = final.inputs, np.random.default_rng(config.seed), {"seed": config.seed}
    late = examples.delay_min > LATE_MIN

    def dataset(rows: Indices, label: Flags, view: Callable[..., Floats] = lambda matrix, _: matrix) -> xgboost.DMatrix:
        matrix = view(with_outages(examples.floats(rows), inputs, rng), inputs)
        return xgboost.QuantileDMatrix(matrix, label[rows], max_bin=BINS)

    report(f"growing trees on {len(examples.rows()):,} rows")
    # Free to go either way, the trees would learn from these inputs which day it was.
    directions = matching(TROUBLE, inputs.names).astype(int) - matching(EASE, inputs.names)
    trial_trees, trees = (
        xgboost.train(
            LATE | seed | {"monotone_constraints": tuple(directions.tolist())}, dataset(rows, late), config.trees
        )
        for rows in (examples.rows(validation=False), examples.rows())
    )
    is_cancelled = np.isnan(examples.delay_min)
    prior = {"base_score": (is_cancelled.sum() + 1) / (len(is_cancelled) + 100)}  # some months cancel nothing
    scheduled = dataset(examples.rows(flown=False), is_cancelled, without_tails)
    cancellation = xgboost.train(CANCELLATION | prior | seed, scheduled, config.trees // 5)

    held = examples.rows(validation=True)
    matrix, sample = examples.floats(held), examples.floats(examples.rows()[:20_000])
    horizon = matrix[:, inputs.names.index("horizon_min")]
    baseline = final.encoder.encode(sample).mean(axis=0).tolist()
    blend = Blend(0, Platt([], [], []), baseline, [float(horizon.min()), float(horizon.max())], {})
    by_network, by_trees, _ = Forecaster(trial, trial_trees, cancellation, blend).logits(matrix)
    blends = by_network + TREE_SHARES[:, None] * (by_trees - by_network)
    best = np.argmin([np.mean((sigmoid(logit) - late[held]) ** 2) for logit in blends])
    # How sure to be carries over from the validation days. How bad those days happened to be does not.
    calibration = Platt.fit(blends[best], late[held], horizon).keeping_level(blends[best], horizon)
    model = Forecaster(final, trees, cancellation, replace(blend, tree_share=TREE_SHARES[best].item()))
    strength = abs(model.attributions(sample)).mean(axis=0)
    about: dict[str, Any] = {
        "validation_auc": {
            str(int(value)): evaluate(
                yes_or_no(sigmoid(blends[best][horizon == value]), late[held][horizon == value])
            ).get("auc")
            for value in np.unique(horizon)
        },
        "gain": dict(zip(inputs.names, strength.tolist(), strict=True)),
    }
    return replace(model, blend=replace(model.blend, calibration=calibration, about=about)), trial_trees
