"""Impose delay on some flights, and roll it along their aircraft's later legs.

The learned model is not asked again, since nothing would then keep a longer delay from lowering a forecast. Instead
each flight's forecast is taken as equally likely outcomes, from its best to its worst. Each outcome is moved by what is
imposed, and hands the next leg whatever no longer fits into the slack between them. No aircraft is swapped.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knockon.models.default.distribution import Distribution
from knockon.models.inputs import Flags, Floats
from knockon.models.target import LONG_DELAYS_MIN, PERCENTILES, Target

QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Hold:
    """No departure from `start` until `end`, in minutes after each flight's scheduled departure.

    `start` is minus infinity for a flight that cannot leave before the hold.
    """

    applies: Flags
    start: Floats
    end: Floats


def outcomes_of(distribution: Distribution) -> Floats:
    """[flights, outcomes]: equally likely delays, from the shortest."""
    return np.stack([distribution.quantile(each) for each in QUANTILES], axis=1).astype(float)


def impose(
    before: Distribution,
    added_min: Floats,
    least_median_min: Floats,
    holds: Sequence[Hold],
    follows: Flags,
    slack_min: Floats,
) -> tuple[Distribution, dict[str, Floats]]:
    """The new distribution, and what is added to each figure of its summary, which is exact where bins are not.

    Flights come by aircraft and then by time. `follows` marks those flown by the aircraft of the row before, and
    `slack_min` is how late that leg may leave before this one is late too. `least_median_min` may be NaN.
    """
    outcomes = outcomes_of(before)
    moved, index = outcomes.copy(), np.arange(len(follows))
    leg_index = index - np.maximum.accumulate(np.where(follows, 0, index))
    for leg in range(leg_index.max() + 1):
        rows = np.flatnonzero(leg_index == leg)
        if leg:
            handed, as_before = ((delays[rows - 1] - slack_min[rows, None]).clip(min=0) for delays in (moved, outcomes))
            moved[rows] += handed - as_before
        moved[rows] += np.fmax(least_median_min[rows] - np.median(moved[rows], axis=1), 0)[:, None]
        moved[rows] += added_min[rows, None]
        for hold in holds:
            start, end = hold.start[rows, None], hold.end[rows, None]
            is_held = hold.applies[rows, None] & (moved[rows] >= start)
            moved[rows] = np.where(is_held, np.maximum(moved[rows], end), moved[rows])
    now, was = (_summary(before.bins.target, each) for each in (moved, outcomes))
    return _moved(before, outcomes, moved), {name: now[name] - was[name] for name in now}


def keep_to_holds(target: Target, figures: dict[str, Floats], holds: Sequence[Hold]) -> None:
    """Change in place each figure that rounding has left inside a hold."""
    limits = _chance_limits(target)
    for hold in holds:
        is_sure = hold.applies & np.isinf(hold.start)
        for name, values in figures.items():
            if name in limits:
                values[is_sure & (hold.end > limits[name])] = 1
            else:
                is_held = is_sure if name == target.mean else hold.applies & (values >= hold.start)
                values[is_held] = np.maximum(values, hold.end)[is_held]


def _chance_limits(target: Target) -> dict[str, int]:
    return {target.p_late: target.late_above_min} | {target.p_over(each): each for each in LONG_DELAYS_MIN}


def _summary(target: Target, outcomes: Floats) -> dict[str, Floats]:
    limits = _chance_limits(target)
    return {
        **{name: (outcomes > limit + 0.5).mean(axis=1) for name, limit in limits.items()},
        **{target.percentile(rank): np.percentile(outcomes, rank, axis=1).round() for rank in PERCENTILES},
        target.mean: outcomes.mean(axis=1),
    }


def _moved(before: Distribution, outcomes: Floats, moved: Floats) -> Distribution:
    """Where every outcome is now late, the bins move on too, so that a long delay still falls among narrow ones."""
    edges, shift = before.bins.edges, before.shift
    gained = np.stack(
        [((moved > edge) & (outcomes <= edge)).mean(axis=1) for edge in edges[:, None, None] + shift[:, None]]
    )
    survival = np.maximum.accumulate((before.survival + gained).clip(max=1)[::-1])[::-1]
    earliest = np.floor(moved.min(axis=1)) - before.bins.target.late_above_min - 1
    is_shifted = (earliest > shift) & (moved > outcomes).any(axis=1)
    shift = np.where(is_shifted, earliest, shift).astype(np.float32)
    survival[:, is_shifted] = np.stack(
        [(moved[is_shifted] > edge + shift[is_shifted, None]).mean(axis=1) for edge in edges]
    )
    survival[-1] = 0  # the last bin holds all that lies beyond it
    return Distribution(before.bins, survival.astype(np.float32), before.floor, shift)
