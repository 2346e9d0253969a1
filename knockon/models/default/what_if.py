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

QUANTILES = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Hold:
    """No departure from `start` until `end`, in minutes after each flight's scheduled departure."""

    applies: Flags
    start: Floats
    end: Floats


def impose(
    before: Distribution, added_min: Floats, holds: Sequence[Hold], follows: Flags, slack_min: Floats
) -> tuple[Distribution, Floats]:
    """The new distribution, and each flight's extra expected minutes.

    Flights come by aircraft and then by time. `follows` marks those flown by the aircraft of the row before, and
    `slack_min` is how late that leg may leave before this one is late too.
    """
    outcomes = np.stack([before.quantile(each) for each in QUANTILES], axis=1).astype(float)
    moved, index = outcomes.copy(), np.arange(len(follows))
    leg_index = index - np.maximum.accumulate(np.where(follows, 0, index))
    for leg in range(leg_index.max() + 1):
        rows = np.flatnonzero(leg_index == leg)
        if leg:
            now, was = ((delays[rows - 1] - slack_min[rows, None]).clip(min=0) for delays in (moved, outcomes))
            moved[rows] += now - was
        moved[rows] += added_min[rows, None]
        for hold in holds:
            start, end = hold.start[rows, None], hold.end[rows, None]
            is_held = hold.applies[rows, None] & (moved[rows] >= start)
            moved[rows] = np.where(is_held, np.maximum(moved[rows], end), moved[rows])
    gained = np.stack([((moved > edge) & (outcomes <= edge)).mean(axis=1) for edge in before.bins.edges])
    gained[-1] = 0  # the last bin holds all that lies beyond it
    survival = np.maximum.accumulate((before.survival + gained).clip(max=1)[::-1])[::-1]
    return Distribution(before.bins, survival.astype(np.float32), before.floor), (moved - outcomes).mean(axis=1)
