"""Turn a classifier's margin into a chance that can be taken at its word."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from knockon.models.inputs import Flags, Floats


@dataclass(frozen=True)
class Platt:
    """A slope and an intercept for each horizon, interpolated between horizons. The order of flights is kept."""

    horizons: list[float]
    slopes: list[float]
    intercepts: list[float]

    @classmethod
    def fit(cls, margin: Floats, outcome: Flags, horizon: Floats) -> "Platt":
        horizons, slopes, intercepts = np.unique(horizon), [], []
        for value in horizons:
            # Too few cases at one horizon would give a wild curve, so it borrows the others'.
            rows = horizon == value
            if min(outcome[rows].sum(), (~outcome[rows]).sum()) < 30:
                rows = np.ones_like(rows)
            fitted = LogisticRegression().fit(margin[rows, None].astype(float), outcome[rows])
            slopes.append(float(fitted.coef_[0, 0]))
            intercepts.append(float(fitted.intercept_[0]))
        return cls(horizons.tolist(), slopes, intercepts)

    def chance(self, margin: Floats, horizon: Floats) -> Floats:
        slope, intercept = (np.interp(horizon, self.horizons, values) for values in (self.slopes, self.intercepts))
        return np.asarray(1 / (1 + np.exp(-(slope * margin + intercept))))


def f_beta_threshold(chance: Floats, outcome: Flags, beta: float) -> float:
    precision, recall, thresholds = precision_recall_curve(outcome, chance)
    score = (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-12)
    return float(thresholds[np.argmax(score[:-1])])
