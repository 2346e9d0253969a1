"""How delay passes along each aircraft's legs. The rows are by aircraft and then by time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.what_if import Hold, impose, keep_to_holds
from knockon.models.inputs import Flags, Floats, numbers
from knockon.models.target import DEPARTURE

MOST_LATER_LEGS = 8


def follows(rows: pa.Table) -> Flags:
    """Whether each row is the next leg of the aircraft in the row before."""
    is_next = np.diff(rows["leg_id"].to_numpy(), prepend=-2) == 1
    return np.asarray(is_next & ~np.isnan(numbers(rows, "prev1_gap_min")))


def slack_min(rows: pa.Table) -> Floats:
    """The previous leg can leave late by its padding and by this turn's slack before it delays this one."""
    turn = numbers(rows, "prev1_gap_min") - numbers(rows, "quick_turn_min")
    return np.asarray(np.nan_to_num(turn + np.nan_to_num(numbers(rows, "inbound_padding_min"))).clip(min=0))


@dataclass(frozen=True)
class Departures:
    distribution: Distribution
    figures: dict[str, Floats]  # its columns of `predictions`

    @classmethod
    def of(cls, distribution: Distribution) -> Departures:
        return cls(distribution, distribution.summary())

    @classmethod
    def none(cls) -> Departures:
        bins, empty = Bins(DEPARTURE), np.zeros(0, np.float32)
        return cls.of(Distribution(bins, np.zeros((len(bins.edges), 0), np.float32), empty, empty))

    def minutes_over(self, other: Departures) -> Floats:
        return self.figures[DEPARTURE.mean] - other.figures[DEPARTURE.mean]


def with_imposed(
    rows: pa.Table, before: Departures, added_min: Floats, least_median_min: Floats, holds: Sequence[Hold] = ()
) -> Departures:
    """As `impose`, worked out only for the aircraft that something is imposed on."""
    is_next, whole = follows(rows), before.distribution
    aircraft = np.cumsum(~is_next)
    causes = [added_min > 0, least_median_min > before.figures[DEPARTURE.median], *(each.applies for each in holds)]
    if not len(chosen := np.flatnonzero(np.isin(aircraft, aircraft[np.any(causes, axis=0)]))):
        return before
    after, changes = impose(
        whole.take(chosen),
        added_min[chosen],
        least_median_min[chosen],
        [Hold(*(part[chosen] for part in vars(each).values())) for each in holds],
        is_next[chosen],
        slack_min(rows)[chosen],
    )
    survival, shift = whole.survival.copy(), whole.shift.copy()
    survival[:, chosen], shift[chosen] = after.survival, after.shift
    figures = {name: values.copy() for name, values in before.figures.items()}
    for name, change in changes.items():
        figures[name][chosen] = (figures[name][chosen] + change).clip(max=1 if name.startswith("p_") else None)
    keep_to_holds(DEPARTURE, figures, holds)
    return Departures(replace(whole, survival=survival, shift=shift), figures)


def with_estimates(rows: pa.Table, departure: Departures) -> Departures:
    """A flight's median is no earlier than its estimate, or than a quick turn after its inbound's."""
    ready = numbers(rows, "inbound_est_arr_min") + numbers(rows, "quick_turn_min")
    estimate = np.fmax(numbers(rows, "est_dep_delay_min"), ready)
    # Feeds repeat the schedule as the estimate of every flight that has none.
    return with_imposed(rows, departure, np.zeros(rows.num_rows), np.where(estimate > 0, estimate, np.nan))


def minutes_at_stake(rows: pa.Table, departure: Distribution) -> dict[str, Floats]:
    """The expected delay that each flight hands on, and that with its own beyond what the planner already knows."""
    is_next, slack = np.append(follows(rows), False), slack_min(rows)
    flights, knock_on, absorbed = np.arange(rows.num_rows), np.zeros(rows.num_rows), np.zeros(rows.num_rows)
    for ahead in range(1, MOST_LATER_LEGS + 1):
        flights = flights[is_next[flights + ahead]]
        absorbed[flights] += slack[flights + ahead]
        knock_on[flights] += departure.take(flights).mean_excess(absorbed[flights])
    known = np.fmax(-numbers(rows, "horizon_min"), numbers(rows, "est_dep_delay_min")).clip(min=0)
    return {"knock_on_min": knock_on.round(1), "at_stake_min": (departure.mean_excess(known) + knock_on).round(1)}
