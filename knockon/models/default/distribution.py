"""A delay's distribution. Every chance, percentile and mean is read from it, so they cannot disagree."""

from dataclasses import dataclass

import numpy as np

from knockon.models.calibration import sigmoid
from knockon.models.inputs import EXTREME_MIN, LATE_MIN, Floats

# Delays are whole minutes, so edges fall between them. Within a bin, the delay is uniform.
EDGES = 0.5 + np.array(
    [
        *(-30, -20, -15, -12, -10, *range(-8, 6), 7, 9, 12, 15, 18, 21, *range(25, 61, 5), 70, 80, 90, 100, 115, 130),
        *(150, 180, 210, 240, 300, 360, 480, 720, 1200),
    ],
    np.float32,
)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
PUNCTUAL_BINS = int((MIDDLES < LATE_MIN).sum())
THRESHOLDS = {"p_late": LATE_MIN, "p_over_60": 60, "p_over_180": EXTREME_MIN}
PERCENTILES = (10, 50, 90)


def bin_of(delay_min: Floats) -> np.ndarray:
    return np.searchsorted(EDGES[1:-1], delay_min)


@dataclass(frozen=True)
class Distribution:
    """[edges, flights]: the chance that the delay is beyond each edge, after `floor`, below which it cannot be."""

    survival: Floats
    floor: Floats

    @classmethod
    def of(cls, late_logit: Floats, bin_logits: Floats, horizon_min: Floats) -> "Distribution":
        """The bins share out the punctual and the late side separately. The flight was on its gate at the cutoff."""
        late, mass = sigmoid(late_logit), np.array(bin_logits.T, order="C")
        for side, chance in ((mass[:PUNCTUAL_BINS], 1 - late), (mass[PUNCTUAL_BINS:], late)):
            side -= side.max(axis=0)
            np.exp(side.clip(min=-20, out=side), out=side)
            side *= chance / side.sum(axis=0)
        floor = (0.5 - horizon_min).astype(np.float32)
        waited = np.flatnonzero(floor > EDGES[0])
        mass[:, waited] *= ((EDGES[1:, None] - floor[waited]) / np.diff(EDGES)[:, None]).clip(0, 1)
        mass[-1] += 1e-12
        survival = np.zeros((len(EDGES), len(late)), np.float32)
        for edge in reversed(range(len(mass))):
            np.add(survival[edge + 1], mass[edge], out=survival[edge])
        return cls(survival / survival[0], floor)

    def quantile(self, level: float) -> Floats:
        beyond, flights = np.float32(1 - level), np.arange(len(self.floor))
        edge = (self.survival > beyond).sum(axis=0) - 1
        above, below = self.survival[edge, flights], self.survival[edge + 1, flights]
        start = np.maximum(EDGES[edge], self.floor)
        return np.asarray(start + (EDGES[edge + 1] - start).clip(min=0) * (above - beyond) / (above - below))

    def mean(self) -> Floats:
        return np.asarray(np.maximum(np.einsum("b,bf->f", MIDDLES, -np.diff(self.survival, axis=0)), self.floor))

    def summary(self) -> dict[str, Floats]:
        """The columns of `predictions`."""
        chances = {name: self.survival[np.searchsorted(EDGES, minutes)] for name, minutes in THRESHOLDS.items()}
        # Adding 0 turns -0 into 0.
        ranks = {f"delay_p{rank}_min": np.ceil(self.quantile(rank / 100) - 0.5) + 0 for rank in PERCENTILES}
        return chances | ranks | {"delay_mean_min": self.mean()}
