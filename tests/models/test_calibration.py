import numpy as np

from knockon.models.calibration import Platt, f_beta_threshold
from knockon.models.evaluation import BINARY, binary_rows, evaluate


def calibration_error(chance, late):
    return evaluate(binary_rows(chance, late), BINARY)["calibration_error"]


def test_calibration_undoes_class_weighting():
    rng = np.random.default_rng(0)
    truth, horizon = rng.normal(-2, 1, 40_000), np.repeat([15.0, 60.0], 20_000)
    late, margin = rng.random(40_000) < 1 / (1 + np.exp(-truth)), truth + np.where(horizon == 15, 2, 1)
    assert calibration_error(1 / (1 + np.exp(-margin)), late) > 0.2
    assert calibration_error(Platt.fit(margin, late, horizon).chance(margin, horizon), late) < 0.01


def test_a_higher_beta_lowers_the_threshold():
    chance, late = np.array([0.1, 0.2, 0.3, 0.4, 0.9]), np.array([False, True, False, False, True])
    assert [f_beta_threshold(chance, late, beta) for beta in (0.5, 2)] == [0.9, 0.2]
