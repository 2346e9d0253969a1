"""The distribution of a delay. Every chance, percentile and mean is read from it, so they cannot disagree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knockon.models.calibration import sigmoid
from knockon.models.inputs import Floats, Indices
from knockon.models.target import LONG_DELAYS_MIN, PERCENTILES, Target

# The last minute of each bin. The thresholds that a forecast gives a chance for are added to these.
BIN_ENDS_MIN = (
    *(-30, -20, -15, -12, -10, *range(-8, 6), 7, 9, 12, 18, 21, *range(25, 56, 5)),
    *(70, 80, 90, 100, 115, 130, 150, 210, 240, 300, 360, 480, 720, 1200),
)


@dataclass(frozen=True)
class Bins:
    """Delays are whole minutes, so the edges fall between minutes. Within a bin, the delay is uniform."""

    target: Target

    @cached_property
    def edges(self) -> Floats:
        return 0.5 + np.unique([*BIN_ENDS_MIN, self.target.late_above_min, *LONG_DELAYS_MIN]).astype(np.float32)

    @cached_property
    def middles(self) -> Floats:
        return (self.edges[1:] + self.edges[:-1]) / 2

    @cached_property
    def punctual_count(self) -> int:
        """The first so many bins are punctual, and the rest late."""
        return int((self.middles < self.target.late_above_min).sum())

    def index_of(self, delay_min: Floats) -> Indices:
        return np.searchsorted(self.edges[1:-1], delay_min)


@dataclass(frozen=True)
class Distribution:
    bins: Bins
    survival: Floats  # [edges, flights]: the chance that the delay is beyond each edge
    floor: Floats  # [flights]: the delay cannot be below this

    @classmethod
    def of(cls, bins: Bins, late_logit: Floats, bin_logits: Floats, horizon_min: Floats) -> "Distribution":
        """The chance of late is divided among the late bins, and the rest among the punctual ones."""
        edges, late, mass = bins.edges, sigmoid(late_logit), np.array(bin_logits.T, order="C")
        for side, chance in ((mass[: bins.punctual_count], 1 - late), (mass[bins.punctual_count :], late)):
            side -= side.max(axis=0)
            np.exp(side.clip(min=-20, out=side), out=side)
            side *= chance / side.sum(axis=0)
        floor = np.full(len(late), edges[0], np.float32)
        if bins.target.is_bounded_by_cutoff:
            floor = (0.5 - horizon_min).astype(np.float32)
        truncated = np.flatnonzero(floor > edges[0])
        mass[:, truncated] *= ((edges[1:, None] - floor[truncated]) / np.diff(edges)[:, None]).clip(0, 1)
        mass[-1] += 1e-12  # so that something is left for a flight that has waited beyond the last edge
        survival = np.zeros((len(edges), len(late)), np.float32)
        for edge in reversed(range(len(mass))):
            np.add(survival[edge + 1], mass[edge], out=survival[edge])
        return cls(bins, survival / survival[0], floor)

    def quantile(self, probability: float) -> Floats:
        edges, beyond, flights = self.bins.edges, np.float32(1 - probability), np.arange(len(self.floor))
        edge = (self.survival > beyond).sum(axis=0) - 1
        above, below = self.survival[edge, flights], self.survival[edge + 1, flights]
        start = np.maximum(edges[edge], self.floor)
        return np.asarray(start + (edges[edge + 1] - start).clip(min=0) * (above - beyond) / (above - below))

    def mean(self) -> Floats:
        mass = -np.diff(self.survival, axis=0)
        return np.asarray(np.maximum(np.einsum("b,bf->f", self.bins.middles, mass), self.floor))

    def chance_above(self, minutes: int) -> Floats:
        return np.asarray(self.survival[np.searchsorted(self.bins.edges, minutes)])

    def summary(self) -> dict[str, Floats]:
        """The columns of `predictions`."""
        target = self.bins.target
        return {
            target.p_late: self.chance_above(target.late_above_min),
            **{target.p_over(minutes): self.chance_above(minutes) for minutes in LONG_DELAYS_MIN},
            # Adding 0 turns -0 into 0.
            **{target.percentile(rank): np.ceil(self.quantile(rank / 100) - 0.5) + 0 for rank in PERCENTILES},
            target.mean: self.mean(),
        }
