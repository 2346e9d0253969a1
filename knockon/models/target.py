"""The delay that a model forecasts. Training, scoring and evaluation all take it as a parameter."""

from dataclasses import dataclass

import pyarrow as pa

from knockon.models.inputs import Flags, Floats, numbers
from knockon.rules import EXTREME_MIN, LATE_ARRIVAL_MIN, LATE_MIN

PERCENTILES = (10, 50, 90)
LONG_DELAYS_MIN = (60, EXTREME_MIN)


def delay_of(rows: pa.Table) -> Floats:
    """Labelled rows hold the target's delay as `delay_min`. It is NaN for a flight that has no outcome."""
    return numbers(rows, "delay_min")


@dataclass(frozen=True)
class Target:
    delay_column: str  # in `flights`
    time_column: str  # in `flights`: the moment at which that delay becomes known
    late_above_min: int
    prefix: str = ""  # sets its columns in `predictions` apart from another target's

    def is_late(self, rows: pa.Table) -> Flags:
        return delay_of(rows) > self.late_above_min

    # The names of its forecasts in `predictions`.

    @property
    def p_late(self) -> str:
        return f"p_{self.prefix}late"

    @property
    def is_late_predicted(self) -> str:
        return f"is_{self.prefix}late_predicted"

    @property
    def mean(self) -> str:
        return f"{self.prefix}delay_mean_min"

    @property
    def median(self) -> str:
        return self.percentile(50)

    def percentile(self, rank: int) -> str:
        return f"{self.prefix}delay_p{rank}_min"

    def p_over(self, minutes: int) -> str:
        return f"p_{self.prefix}over_{minutes}"


DEPARTURE = Target("dep_delay_min", "dep_utc", LATE_MIN)
ARRIVAL = Target("arr_delay_min", "arr_utc", LATE_ARRIVAL_MIN - 1, prefix="arr_")
