"""Keep the forecasts calibrated in a season that training never saw, from how the past days' forecasts did."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knockon.models.inputs import Flags, Floats
from knockon.rules import OFFSET_DAYS, OFFSET_HORIZON_MIN

# The past day's error is partly that day's weather, which passes, so only this share of it is carried forward.
CARRIED_SHARE = 0.5
PRIOR_WEIGHT = 30  # as much as about 200 flights give, so that a few flights move nothing far
FEWEST_DAYS, LEAST_WEIGHT_A_DAY = 3, 10
MOST_LOGIT_OFFSET = 1.5
PRIOR_ARRIVALS = 700


class Offsets(NamedTuple):
    """For each forecast."""

    logit: Floats  # added to the log odds of leaving late
    lost_min: Floats  # added to the time en route

    def take(self, rows: Flags) -> "Offsets":
        return Offsets(self.logit[rows], self.lost_min[rows])


@dataclass(frozen=True)
class RecentArrivals:
    """How much more time flights lost en route than was forecast, and the minutes at which that became known."""

    error_min: Floats
    known_at: Floats

    def offsets(self, cutoff: Floats) -> Floats:
        """The past days' mean error. The inputs follow the winds, so what is left changes only with the season."""
        order, hour = np.argsort(self.known_at, kind="stable"), cutoff // 60 * 60
        # A flight arrives up to a day after it was due out, so this window is a day shorter than the sample's.
        start, end = (
            self.known_at[order].searchsorted(each, "right") for each in (hour - 1440 * (OFFSET_DAYS - 1), hour)
        )
        totals = np.concatenate([[0], self.error_min[order].astype(float).cumsum()])
        # One or two days' errors are those days' own, and no season.
        oldest = np.concatenate([self.known_at[order], [np.inf]])[start]
        mean = (totals[end] - totals[start]) / (end - start + PRIOR_ARRIVALS)
        return np.asarray(np.where(hour - oldest >= 1440 * FEWEST_DAYS, mean, 0).round(2))


@dataclass(frozen=True)
class RecentForecasts:
    """Forecasts with no offset, of flights whose outcomes became known. Times are minutes since 1970."""

    chance: Floats
    is_late: Flags
    horizon_min: Floats
    known_at: Floats
    is_season_sample: Flags

    def offsets(self, cutoff: Floats, horizon_min: Floats) -> Floats:
        """What to add to each forecast's log odds. It changes on the hour, and is interpolated between horizons.

        It has two parts. The season is the error that the past week's days agree on. Close to departure the inputs
        show the season themselves. The other part follows the past day's error beyond the season.
        """
        horizons, result = np.unique(self.horizon_min), np.zeros(len(cutoff))
        hours, hour_index = np.unique(cutoff // 60 * 60, return_inverse=True)
        past_day: Floats = np.zeros(len(hours))
        for horizon, marks in zip(horizons.tolist(), np.eye(len(horizons)), strict=True):
            is_at_horizon = self.horizon_min == horizon
            season: Floats = np.zeros(len(hours))
            if horizon >= OFFSET_HORIZON_MIN:
                errors, weights = self._daily_sums(is_at_horizon & self.is_season_sample, hours)
                season = _agreed(errors / weights.clip(min=LEAST_WEIGHT_A_DAY), weights >= LEAST_WEIGHT_A_DAY)
            # The errors of longer forecasts are mostly weather that they could not see, so those keep the last one.
            if horizon <= OFFSET_HORIZON_MIN:
                (error, *_), (weight, *_) = self._daily_sums(is_at_horizon, hours)
                past_day = CARRIED_SHARE * (error - season * weight) / (weight + PRIOR_WEIGHT)
            result += (
                np.interp(horizon_min, horizons, marks)
                * (season + past_day).clip(-MOST_LOGIT_OFFSET, MOST_LOGIT_OFFSET)[hour_index]
            )
        return result.round(4)

    def _daily_sums(self, is_chosen: Flags, moments: Floats) -> tuple[Floats, Floats]:
        """Errors and weights, each [days back, moments]. Their ratio is about the offset that makes that day right."""
        rows = np.flatnonzero(is_chosen)
        rows = rows[np.argsort(self.known_at[rows], kind="stable")]
        chance = self.chance[rows].astype(float)
        ends = self.known_at[rows].searchsorted(moments - 1440 * np.arange(OFFSET_DAYS + 1)[:, None], side="right")
        error, weight = (
            -np.diff(np.concatenate([[0], each.cumsum()])[ends], axis=0)
            for each in (self.is_late[rows] - chance, chance * (1 - chance))
        )
        return error, weight


def _agreed(errors: Floats, is_measured: Flags) -> Floats:
    """A season moves every day alike and a storm moves only a few, so the mean shrinks as far as the days disagree."""
    days = is_measured.sum(axis=0).clip(min=2)
    mean = (errors * is_measured).sum(axis=0) / days
    # Neighbouring days share their weather, so they count as half as many.
    variance = 2 * (((errors - mean) * is_measured) ** 2).sum(axis=0) / (days - 1) / days
    kept = (1 - variance / np.maximum(mean**2, 1e-12)).clip(min=0)  # James-Stein shrinkage
    return np.asarray(np.where(days >= FEWEST_DAYS, mean * kept * days / OFFSET_DAYS, 0))
