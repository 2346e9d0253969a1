import numpy as np
import xgboost

from knockon.models.calibration import sigmoid
from knockon.models.default.cancellation import chance_of_cancellation, train_cancellation

PARAMETERS = {"objective": "binary:logistic", "max_depth": 2, "max_bin": 64, "min_child_weight": 10}


def trained(name, tmp_path):
    """On storms of a severity up to 1, and as it is read back from its file."""
    rng = np.random.default_rng(0)
    severity = rng.random((20_000, 1), np.float32)
    is_cancelled = rng.random(len(severity)) < sigmoid(3 * severity[:, 0] - 5)
    train_cancellation(severity, {name: 1}, is_cancelled, PARAMETERS, 20).save_model(tmp_path / "trees.ubj")
    return xgboost.Booster(model_file=tmp_path / "trees.ubj")


def test_a_storm_worse_than_any_in_training_gets_more_risk_than_they_did(tmp_path):
    storms = np.array([[0], [1], [2], [np.nan]], np.float32)
    calm, worst_seen, worse, unknown = chance_of_cancellation(trained("origin_taf_severity_around", tmp_path), storms)
    assert calm < 0.02
    assert 0.08 < worst_seen < 0.16
    assert worse > 0.5
    assert unknown < 0.02


def test_without_tafs_the_trees_stand_alone(tmp_path):
    worst_seen, worse = chance_of_cancellation(trained("dep_hour", tmp_path), np.array([[1], [2]], np.float32))
    assert 0.08 < worst_seen < 0.16
    assert worse == worst_seen
