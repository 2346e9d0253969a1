"""Train the trees, and use the validation days to weigh them against the network and to calibrate the blend."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import xgboost

from knockon.models.calibration import Platt, sigmoid
from knockon.models.default.config import DefaultConfig
from knockon.models.default.distribution import Bins
from knockon.models.default.encoding import simulate_outages
from knockon.models.default.examples import Examples
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.model import Blend, DefaultModel
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.evaluation import BINARY, binary_rows, evaluate
from knockon.models.inputs import Flags, Floats, Indices
from knockon.models.loss_curves import CURVE_ROWS, tree_loss_curve

MAX_BIN = 64
COMMON_PARAMETERS = {
    "objective": "binary:logistic",
    "colsample_bynode": 0.25,
    "subsample": 0.7,
    "max_bin": MAX_BIN,
    "reg_lambda": 50,
}
LATE_PARAMETERS = COMMON_PARAMETERS | {"max_depth": 6, "eta": 0.08, "min_child_weight": 60}
CANCELLATION_PARAMETERS = COMMON_PARAMETERS | {"max_depth": 5, "eta": 0.12, "min_child_weight": 10}
TREE_SHARES = np.array([0.2, 0.3, 0.4, 0.5])
BASELINE_ROWS = 20_000


def train_blend(
    examples: Examples,
    holdout_network: StoredNetwork,
    network: StoredNetwork,
    groups: InputGroups,
    bins: Bins,
    config: DefaultConfig,
    report: Callable[[str], None],
) -> tuple[DefaultModel, xgboost.Booster]:
    """Returns the model, which has learned from the validation days too, and the holdout model's trees."""
    late = examples.delay_min > bins.target.late_above_min
    report(f"growing trees on {len(examples.rows()):,} rows")
    holdout_trees, trees, cancellation = _train_trees(examples, late, groups, config)

    validation = examples.rows(validation=True)
    matrix, validation_late = examples.floats(validation), late[validation]
    horizon = matrix[:, network.inputs.names.index("horizon_min")]
    sample = examples.floats(examples.rows()[:BASELINE_ROWS])
    baseline = network.encoder.encode(sample).mean(axis=0).tolist()
    blend = Blend(0, Platt.identity(), baseline, [float(horizon.min()), float(horizon.max())], {})

    holdout_model = DefaultModel(holdout_network, holdout_trees, cancellation, blend, groups, bins)
    by_network, by_trees, _ = holdout_model.logits(matrix)
    candidates = by_network + TREE_SHARES[:, None] * (by_trees - by_network)
    best = np.argmin([np.mean((sigmoid(logit) - validation_late) ** 2) for logit in candidates])
    logit = candidates[best]
    # The validation days tell how confident the blend may be. How late they happened to be must not carry over.
    calibration = Platt.fit(logit, validation_late, horizon).with_mean_unchanged(logit, horizon)

    blend = replace(blend, tree_share=TREE_SHARES[best].item(), calibration=calibration)
    model = DefaultModel(network, trees, cancellation, blend, groups, bins)
    importance = abs(model.attributions(sample)).mean(axis=0)
    blend.about["validation_auc"] = _auc_by_horizon(sigmoid(logit), validation_late, horizon)
    blend.about["gain"] = dict(zip(network.inputs.names, importance.tolist(), strict=True))
    training = examples.rows(validation=False)[:CURVE_ROWS]
    blend.about["loss_curve"] = tree_loss_curve(
        holdout_trees, (examples.floats(training), late[training]), (matrix, validation_late)
    )
    return model, holdout_trees


def _train_trees(
    examples: Examples, late: Flags, groups: InputGroups, config: DefaultConfig
) -> tuple[xgboost.Booster, xgboost.Booster, xgboost.Booster]:
    """Trees for late on the training days, trees for late on all the days, and trees for cancelled."""
    rng, seed = np.random.default_rng(config.seed), {"seed": config.seed}

    def inputs_of(rows: Indices) -> Floats:
        return simulate_outages(examples.floats(rows), groups, rng)

    def train(parameters: dict[str, object], matrix: Floats, label: Flags, count: int) -> xgboost.Booster:
        return xgboost.train(parameters | seed, xgboost.QuantileDMatrix(matrix, label, max_bin=MAX_BIN), count)

    # Without these constraints, the trees would use the measures of other flights' delays to recognise each day.
    monotone = LATE_PARAMETERS | {"monotone_constraints": groups.effects}
    holdout_trees, trees = (
        train(monotone, inputs_of(rows), late[rows], config.trees)
        for rows in (examples.rows(validation=False), examples.rows())
    )
    # The prior keeps the starting value above zero in a month with no cancellations.
    prior = {"base_score": (examples.is_cancelled.sum() + 1) / (len(examples.is_cancelled) + 100)}
    scheduled = groups.without_tails(inputs_of(examples.order))
    is_cancelled = examples.is_cancelled[examples.order]
    return holdout_trees, trees, train(CANCELLATION_PARAMETERS | prior, scheduled, is_cancelled, config.trees // 5)


def _auc_by_horizon(chance: Floats, late: Flags, horizon: Floats) -> dict[str, float | None]:
    return {
        str(int(value)): evaluate(binary_rows(chance[horizon == value], late[horizon == value]), BINARY).get("auc")
        for value in np.unique(horizon)
    }
