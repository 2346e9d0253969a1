"""Train the trees, and use the validation days to weigh them against the network and to calibrate the blend."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import xgboost

from knockon.models.calibration import Platt, sigmoid
from knockon.models.default.cancellation import train_cancellation
from knockon.models.default.config import DefaultConfig
from knockon.models.default.encoding import simulate_outages
from knockon.models.default.examples import Examples
from knockon.models.default.model import BINS, Blend, DefaultModel, Trees
from knockon.models.default.stored_network import StoredNetwork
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
    horizons_min: Sequence[int],
    config: DefaultConfig,
    report: Callable[[str], None],
) -> tuple[Trees, Trees, Blend]:
    """Returns the holdout model's trees, the trees that have learned from the validation days too, and the blend."""
    late = examples.delay_min > BINS.target.late_above_min
    horizon = network.inputs.column(examples.matrix, "horizon_min").astype(np.float32)
    report(f"growing trees on {len(examples.rows()):,} rows")
    holdout_trees, trees = (
        _train_trees(examples, rows, late, horizon, network, config)
        for rows in (examples.order[~examples.is_validation[examples.order]], examples.order)
    )

    training, validation = examples.rows(validation=False), examples.rows(validation=True)
    sample = examples.floats(training[horizon[training] > 0][:BASELINE_ROWS])
    baseline = network.encoder.encode(sample).mean(axis=0).tolist()
    blend = Blend(0, Platt.identity(), baseline, [float(horizon[training].min()), float(horizon[training].max())], {})

    # Each row is calibrated with those at the nearest horizon, counted by ratio.
    validation = validation[horizon[validation] > 0]
    distance = abs(np.log(horizon[validation, None] / np.array(horizons_min)))
    matrix, validation_late, nearest = (
        examples.floats(validation),
        late[validation],
        np.take(horizons_min, distance.argmin(1)),
    )
    holdout_model = DefaultModel(holdout_network, holdout_trees, blend, None)
    by_network, by_trees, _ = holdout_model.logits(matrix, np.zeros(len(matrix), np.float32))
    candidates = by_network + TREE_SHARES[:, None] * (by_trees - by_network)
    best = np.argmin([np.mean((sigmoid(logit) - validation_late) ** 2) for logit in candidates])
    logit = candidates[best]
    # The validation days tell how confident the blend may be. How late they happened to be must not carry over.
    calibration = Platt.fit(logit, validation_late, nearest).with_mean_unchanged(logit, nearest)

    blend = replace(blend, tree_share=TREE_SHARES[best].item(), calibration=calibration)
    importance = abs(DefaultModel(network, trees, blend, None).attributions(sample)).mean(axis=0)
    blend.about["gain"] = dict(zip(network.inputs.names, importance.tolist(), strict=True))
    shown = training[horizon[training] > 0][:CURVE_ROWS]
    blend.about["loss_curve"] = tree_loss_curve(
        holdout_trees.late, (examples.floats(shown), late[shown]), (matrix, validation_late)
    )
    return holdout_trees, trees, blend


def _train_trees(
    examples: Examples, rows: Indices, late: Flags, horizon: Floats, network: StoredNetwork, config: DefaultConfig
) -> Trees:
    rng, seed, groups = np.random.default_rng(config.seed), {"seed": config.seed}, network.groups

    def inputs_of(rows: Indices) -> Floats:
        return simulate_outages(examples.floats(rows), groups, rng)

    # Without these constraints, the trees would use the measures of other flights' delays to recognise each day.
    monotone = LATE_PARAMETERS | {"monotone_constraints": groups.effects}
    undecided = rows[~np.isnan(examples.delay_min[rows]) & (horizon[rows] > -BINS.target.late_above_min)]
    late_rows = xgboost.QuantileDMatrix(inputs_of(undecided), late[undecided], max_bin=MAX_BIN)
    late_trees = xgboost.train(monotone | seed, late_rows, config.trees)
    del late_rows  # the cancellations' rows need as much memory again

    not_due = rows[horizon[rows] > 0]
    cancellation = train_cancellation(
        inputs_of(not_due)[:, groups.not_from_tails],
        {network.inputs.names[index]: groups.effects[index] for index in groups.not_from_tails},
        examples.is_cancelled[not_due],
        CANCELLATION_PARAMETERS | seed,
        config.trees // 5,
    )
    return Trees(late_trees, cancellation)
