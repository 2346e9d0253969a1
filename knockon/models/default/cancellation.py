"""The chance of cancellation: boosted trees that start from a straight line in the forecast weather.

Storms are few. Trees alone give one that they have not met no more risk than their last split does, and a line goes on.
"""

import json
from typing import Any

import numpy as np
import xgboost

from knockon.models.inputs import Flags, Floats

STORM_INPUTS = (
    "origin_taf_severity_around",
    "origin_taf_snow_12h",
    "nearby_taf_severity_around",
    "origin_taf_severity_12h",
)
FEWEST_CANCELLATIONS = 30  # to fit the line on
LINE = "storm_line"  # the booster's attribute that holds the line: its columns, their weights and its intercept


def train_cancellation(
    matrix: Floats, effects: dict[str, int], is_cancelled: Flags, parameters: dict[str, Any], trees: int
) -> xgboost.Booster:
    """`effects` has the matrix's inputs in order, each with the way in which it can move the chance."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and forecasting needs none of it

    columns, line = [list(effects).index(name) for name in STORM_INPUTS if name in effects], None
    if columns and min(is_cancelled.sum(), (~is_cancelled).sum()) >= FEWEST_CANCELLATIONS:
        fitted = LogisticRegression().fit(np.nan_to_num(matrix[:, columns]).astype(float), is_cancelled)
        line = json.dumps([columns, fitted.coef_[0].tolist(), fitted.intercept_.item()])
        # Free trees would undo the line on each storm that they can recognise.
        parameters = parameters | {"monotone_constraints": tuple(effects.values())}
    # The prior keeps the starting value above zero in a month with no cancellations.
    prior = {"base_score": (is_cancelled.sum() + 1) / (len(is_cancelled) + 100)}
    start = _start(line, matrix)
    rows = xgboost.QuantileDMatrix(matrix, is_cancelled, base_margin=start, max_bin=parameters["max_bin"])
    booster = xgboost.train(parameters | prior, rows, trees)
    booster.set_attr(**{LINE: line})
    return booster


def chance_of_cancellation(booster: xgboost.Booster, matrix: Floats) -> Floats:
    return np.asarray(booster.inplace_predict(matrix, base_margin=_start(booster.attr(LINE), matrix)))


def _start(line: str | None, matrix: Floats) -> Floats | None:
    """The log odds that the trees add to. A missing forecast counts as fair weather, which the trees then correct."""
    if line is None:
        return None
    columns, weights, intercept = json.loads(line)
    return np.asarray(np.nan_to_num(matrix[:, columns]) @ np.array(weights) + intercept, np.float32)
