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
    ends_min: tuple[int, ...] = BIN_ENDS_MIN

    @cached_property
    def edges(self) -> Floats:
        return 0.5 + np.unique([*self.ends_min, self.target.late_above_min, *LONG_DELAYS_MIN]).astype(np.float32)

    @cached_property
    def middles(self) -> Floats:
        return (self.edges[1:] + self.edges[:-1]) / 2

    @cached_property
    def punctual_count(self) -> int:
        """The first so many bins are punctual, and the rest late."""
        return int((self.middles < self.target.late_above_min).sum())

    def index_of(self, delay_min: Floats) -> Indices:
        return np.searchsorted(self.edges[1:-1], delay_min)

    def shift_for(self, horizon_min: Floats) -> Floats:
        """Once a waiting flight is late, its bins move on with the clock, so that the narrow ones lie just ahead."""
        return np.asarray(np.maximum(-horizon_min - self.target.late_above_min, 0), np.float32)

    def floor_for(self, horizon_min: Floats) -> Floats:
        """A waiting flight cannot leave before its cutoff. This is that limit, among the shifted bins."""
        return np.asarray(np.maximum(0.5 - horizon_min - self.shift_for(horizon_min), self.edges[0]), np.float32)


@dataclass(frozen=True)
class Distribution:
    bins: Bins
    survival: Floats  # [edges, flights]: the chance that the delay is beyond each edge
    floor: Floats  # [flights]: no part of a bin below this has any chance
    shift: Floats  # [flights]: minutes that are added to the edges and to the floor

    @classmethod
    def of(cls, bins: Bins, late_logit: Floats, bin_logits: Floats, horizon_min: Floats) -> "Distribution":
        """The chance of late is divided among the late bins, and the rest among the punctual ones that are not past."""
        edges, floor, mass = bins.edges, bins.floor_for(horizon_min), np.array(bin_logits.T, order="C")
        late = np.where(floor > bins.target.late_above_min, 1, sigmoid(late_logit))
        punctual_side, late_side = mass[: bins.punctual_count], mass[bins.punctual_count :]
        for side in (punctual_side, late_side):
            side -= side.max(axis=0)
            np.exp(side.clip(min=-20, out=side), out=side)
        truncated = np.flatnonzero(floor > edges[0])
        mass[:, truncated] *= ((edges[1:, None] - floor[truncated]) / np.diff(edges)[:, None]).clip(0, 1)
        for side, chance in ((punctual_side, 1 - late), (late_side, late)):
            side *= chance / side.sum(axis=0).clip(min=1e-30)
        survival = np.zeros((len(edges), len(late)), np.float32)
        for edge in reversed(range(len(mass))):
            np.add(survival[edge + 1], mass[edge], out=survival[edge])
        return cls(bins, survival / survival[0], floor, bins.shift_for(horizon_min))

    def take(self, flights: Indices) -> "Distribution":
        return Distribution(self.bins, self.survival[:, flights], self.floor[flights], self.shift[flights])

    @cached_property
    def mass(self) -> Floats:
        """[bins, flights]"""
        return np.asarray(-np.diff(self.survival, axis=0))

    def quantile(self, probability: float) -> Floats:
        edges, beyond, flights = self.bins.edges, np.float32(1 - probability), np.arange(len(self.floor))
        edge = (self.survival > beyond).sum(axis=0) - 1
        above, below = self.survival[edge, flights], self.survival[edge + 1, flights]
        start = np.maximum(edges[edge], self.floor)
        within_bin = (edges[edge + 1] - start).clip(min=0) * (above - beyond) / (above - below)
        return np.asarray(self.shift + start + within_bin)

    def mean(self) -> Floats:
        return np.asarray(self.shift + np.maximum(np.einsum("b,bf->f", self.bins.middles, self.mass), self.floor))

    def side_means(self) -> tuple[Floats, Floats]:
        """The mean delay if the flight is punctual, and if it is late."""
        sides = (slice(self.bins.punctual_count), slice(self.bins.punctual_count, None))
        punctual, late = (
            self.shift + self.bins.middles[side] @ self.mass[side] / self.mass[side].sum(axis=0).clip(min=1e-9)
            for side in sides
        )
        return punctual, late

    def mean_excess(self, minutes: Floats) -> Floats:
        """The expected delay beyond these minutes."""
        return np.asarray(((self.bins.middles[:, None] + self.shift - minutes).clip(min=0) * self.mass).sum(axis=0))

    def chance_above(self, minutes: int) -> Floats:
        edges, flights = self.bins.edges, np.arange(len(self.floor))
        limit = (minutes + 0.5 - self.shift).clip(edges[0], edges[-1])
        edge = np.searchsorted(edges[1:-1], limit, side="right")
        start = np.maximum(edges[edge], self.floor)
        share = ((limit - start) / (edges[edge + 1] - start).clip(min=0.5)).clip(0, 1)
        return np.asarray(self.survival[edge, flights] - share * self.mass[edge, flights])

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
