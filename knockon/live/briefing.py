"""All that a planner asks of one forecast. The command, the board and the Python API each show this."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from knockon.live.forecast import from_file
from knockon.live.limits import chances_of_missing
from knockon.live.limits_file import read_limits
from knockon.live.outlook import live_outlook
from knockon.live.output import all_flights
from knockon.live.swaps import suggest_swaps
from knockon.live.what_if import WHAT_IF_COLUMNS, Outcome, Scenario
from knockon.storage.home import Home


@dataclass(frozen=True)
class Request:
    file: Path
    source: Path | None = None
    fetch_weather: bool = False
    scenario: Scenario = field(default_factory=Scenario)
    swaps_wanted: int = 0
    limits: Path | None = None


@dataclass(frozen=True)
class Briefing:
    scenario: Scenario
    planned_rows: pa.Table  # the flights on the gate before the scenario
    outcome: Outcome
    swaps: pa.Table | None
    misses: pa.Table | None

    @cached_property
    def flights(self) -> pa.Table:
        return all_flights(self.outcome.live, self.outcome.predictions, WHAT_IF_COLUMNS if self.scenario else ())

    @cached_property
    def outlook(self) -> pa.Table:
        return live_outlook(self.outcome.live, self.outcome.predictions)


def brief(home: Home, request: Request, as_of: datetime, earlier: Briefing | None = None) -> Briefing:
    """After an earlier briefing, whatever part of its scenario has been overtaken is dropped."""
    limits = read_limits(home, request.limits) if request.limits else None
    live = from_file(home, request.file, as_of, request.source, request.fetch_weather)
    scenario = earlier.scenario.still_open(live.rows, earlier.planned_rows) if earlier else request.scenario
    outcome = scenario.apply(live)
    swaps = suggest_swaps(live, scenario, outcome, request.swaps_wanted) if request.swaps_wanted else None
    return Briefing(
        scenario, live.rows, outcome, swaps, None if limits is None else chances_of_missing(outcome, limits)
    )
