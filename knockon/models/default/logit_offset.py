"""Keep the chances calibrated through a season that training never saw, from how the past week's forecasts did."""

import numpy as np

from knockon.models.calibration import offset_for_mean
from knockon.models.inputs import Flags, Floats

WINDOW_DAYS = 7
FEWEST_DAYS, FEWEST_FLIGHTS_A_DAY = 3, 50


def logit_offset(chance: Floats, is_late: Flags, age_days: Floats) -> float:
    """What to add to the log odds for these forecasts to have been right on an average day.

    A season moves every day alike and a storm moves only a few, so the offset shrinks as far as the days disagree.
    """
    chance = chance.astype(float).clip(1e-6, 1 - 1e-6)
    logit, days = np.log(chance / (1 - chance)), (age_days // 1 == age for age in range(WINDOW_DAYS))
    offsets = [
        offset_for_mean(logit[day], (is_late[day].sum() + 0.5) / (day.sum() + 1))
        for day in days
        if day.sum() >= FEWEST_FLIGHTS_A_DAY
    ]
    if len(offsets) < FEWEST_DAYS:
        return 0.0
    mean, variance = np.mean(offsets), np.var(offsets, ddof=1) / len(offsets)
    shrunk = mean - variance / mean if mean**2 > variance else 0  # James-Stein shrinkage
    return float(shrunk * min(float(age_days.max()) / WINDOW_DAYS, 1))
