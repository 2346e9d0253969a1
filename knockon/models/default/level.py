"""Keep the chances true through a season that training never saw, from how the last week's forecasts turned out."""

import numpy as np

from knockon.models.calibration import shift_to
from knockon.models.inputs import Flags, Floats

WINDOW_MIN = 7 * 1440
FEWEST_FLIGHTS = 500


def level_shift(chance: Floats, is_late: Flags, span_min: float) -> float:
    """The change in log odds that would have made these forecasts right on average.

    It counts in full only when they span the whole window: a single day says little about the next.
    """
    if len(chance) < FEWEST_FLIGHTS or not 0 < is_late.mean() < 1:
        return 0
    chance = chance.astype(float).clip(1e-6, 1 - 1e-6)
    return shift_to(np.log(chance / (1 - chance)), is_late.mean()) * min(span_min / WINDOW_MIN, 1)
