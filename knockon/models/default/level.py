"""Keep the chances true through a season that training never saw, from how the last week's forecasts turned out."""

import numpy as np

from knockon.models.calibration import shift_to
from knockon.models.inputs import Flags, Floats

WINDOW_DAYS = 7
FEWEST_DAYS, FEWEST_FLIGHTS_A_DAY = 3, 50


def level_shift(chance: Floats, is_late: Flags, age_days: Floats) -> float:
    """The change in log odds that would have made these forecasts right on an average day.

    A season moves every day alike and a storm only a few, so it counts only as far as the days agree.
    """
    chance = chance.astype(float).clip(1e-6, 1 - 1e-6)
    logit, days = np.log(chance / (1 - chance)), (age_days // 1 == age for age in range(WINDOW_DAYS))
    shifts = [
        shift_to(logit[day], (is_late[day].sum() + 0.5) / (day.sum() + 1))
        for day in days
        if day.sum() >= FEWEST_FLIGHTS_A_DAY
    ]
    if len(shifts) < FEWEST_DAYS:
        return 0
    mean, variance = np.mean(shifts), np.var(shifts, ddof=1) / len(shifts)
    trusted = mean - variance / mean if mean**2 > variance else 0  # James and Stein's shrinkage
    return float(trusted * min(age_days.max() / WINDOW_DAYS, 1))
