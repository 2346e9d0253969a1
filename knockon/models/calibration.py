"""Turn a classifier's margin into a calibrated probability."""

from dataclasses import dataclass, replace

import numpy as np

from knockon.models.inputs import Flags, Floats


@dataclass(frozen=True)
class Platt:
    """A slope and an intercept for each horizon, interpolated between horizons. The flights' ranking stays."""

    horizons: list[float]
    slopes: list[float]
    intercepts: list[float]

    @classmethod
    def identity(cls) -> "Platt":
        return cls([0], [1], [0])

    @classmethod
    def fit(cls, margin: Floats, outcome: Flags, horizon: Floats) -> "Platt":
        from sklearn.linear_model import LogisticRegression  # slow to import, and forecasting needs none of it

        horizons, slopes, intercepts = np.unique(horizon), [], []
        for value in horizons:
            # Too few cases at one horizon would give an unreliable curve, so it is then fitted on all the horizons.
            rows = horizon == value
            if min(outcome[rows].sum(), (~outcome[rows]).sum()) < 30:
                rows = np.ones_like(rows)
            fitted = LogisticRegression().fit(margin[rows, None].astype(float), outcome[rows])
            slopes.append(float(fitted.coef_[0, 0]))
            intercepts.append(float(fitted.intercept_[0]))
        return cls(horizons.tolist(), slopes, intercepts)

    def slope(self, horizon: Floats) -> Floats:
        return np.asarray(np.interp(horizon, self.horizons, self.slopes))

    def logit(self, margin: Floats, horizon: Floats) -> Floats:
        return np.asarray(self.slope(horizon) * margin + np.interp(horizon, self.horizons, self.intercepts))

    def chance(self, margin: Floats, horizon: Floats) -> Floats:
        return sigmoid(self.logit(margin, horizon))

    def with_mean_unchanged(self, margin: Floats, horizon: Floats) -> "Platt":
        """The same slopes, with intercepts that leave the mean chance of these margins as it was."""
        intercepts = [
            offset_for_mean(slope * margin[horizon == value], float(sigmoid(margin[horizon == value]).mean()))
            for value, slope in zip(self.horizons, self.slopes, strict=True)
        ]
        return replace(self, intercepts=intercepts)


def sigmoid(logit: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logit, -30, 30))))


def offset_for_mean(logit: Floats, mean_chance: float) -> float:
    """What to add to these log odds for their chances to have this mean, by Newton's method."""
    offset = 0.0
    for _ in range(8):
        chance = sigmoid(logit.astype(float) + offset)
        offset += float(np.clip((mean_chance - chance.mean()) / (chance * (1 - chance)).mean(), -1, 1))
    return offset


def f_beta_threshold(chance: Floats, outcome: Flags, beta: float) -> float:
    from sklearn.metrics import precision_recall_curve

    precision, recall, thresholds = precision_recall_curve(outcome, chance)
    score = (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-12)
    return float(thresholds[np.argmax(score[:-1])])
