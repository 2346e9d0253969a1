"""How a model's loss fell in training, as a few points."""

from typing import TYPE_CHECKING

import numpy as np

from knockon.models.inputs import Flags, Floats, Indices

if TYPE_CHECKING:
    import xgboost

CURVE_POINTS = 20
CURVE_ROWS = 10_000

Curve = list[dict[str, float]]  # in each point, the first value says how far training had come


def points_up_to(last: int) -> Indices:
    return np.unique(np.linspace(1, last, CURVE_POINTS).round().astype(np.int64))


def tree_loss_curve(
    trees: "xgboost.Booster", training: tuple[Floats, Flags], validation: tuple[Floats, Flags], late_weight: float = 1
) -> Curve:
    """The log loss of the first trees, on a sample. Measuring it while they grow would cost far more."""

    def loss(count: int, matrix: Floats, late: Flags) -> float:
        sample = slice(None, None, -(-len(late) // CURVE_ROWS))
        rows, is_late = np.ascontiguousarray(matrix[sample]), late[sample]
        margin = trees.inplace_predict(rows, iteration_range=(0, count), predict_type="margin")
        losses = np.logaddexp(0, np.where(is_late, -margin, margin))
        return float(np.average(losses, weights=np.where(is_late, late_weight, 1)))

    return [
        {"trees": count, "training_loss": loss(count, *training), "validation_loss": loss(count, *validation)}
        for count in points_up_to(trees.num_boosted_rounds()).tolist()
    ]
