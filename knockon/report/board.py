"""The planners' board for the day: one HTML file, from a live forecast."""

import time
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from knockon.live.briefing import Briefing
from knockon.live.changes import Change
from knockon.live.swaps import UNKNOWN
from knockon.report.rendering import render
from knockon.rules import FEWEST_OUTLOOK_DEPARTURES, LATE_MIN
from knockon.schema import KEY
from knockon.storage.files import write_text
from knockon.storage.home import SIMULATED_NOTICE, Home

AHEAD = timedelta(hours=24)
FLIGHT_COLUMNS = (
    *KEY[1:],
    *("tail", "status", "warning", "reasons", "p_late", "p_cancel", "at_stake_min"),
    *("sched_dep_utc", "sched_arr_utc", "forecast_dep_utc", "forecast_arr_utc"),
    *("delay_p10_min", "delay_p50_min", "delay_p90_min"),
)


@dataclass(frozen=True)
class Board:
    home: Home
    briefing: Briefing
    every_min: float | None = None
    changes: list[Change] | None = None
    made_at: float = field(default_factory=time.time)

    def write(self, target: Path, problem: str = "") -> None:
        briefing, live = self.briefing, self.briefing.outcome.live
        arrived = live.arrived.rename_columns({"dep_utc": "forecast_dep_utc", "arr_utc": "forecast_arr_utc"})
        coming = briefing.flights.select([*FLIGHT_COLUMNS, *(["added_min"] if briefing.scenario else [])])
        flights = pa.concat_tables([coming, arrived.drop_columns("flight_date")], promote_options="permissive")
        flights = flights.filter(pc.field("sched_dep_utc") < live.as_of + AHEAD)
        airports = {code for end in ("origin", "dest") for code in flights[end].unique().to_pylist()}
        data = {
            "asOf": live.as_of.replace(tzinfo=UTC).timestamp() // 60,
            "madeAt": self.made_at,
            "everyMin": self.every_min,
            "lateMin": LATE_MIN,
            "fewestDepartures": FEWEST_OUTLOOK_DEPARTURES,
            "zones": {code: live.time_zones[code] for code in sorted(airports)},
            "flights": _columns(flights),
            "outlook": _columns(briefing.outlook.filter(pc.field("hour_utc") < live.as_of + AHEAD)),
            "swaps": None if briefing.swaps is None else _columns(briefing.swaps),
            "misses": None if briefing.misses is None else _columns(briefing.misses),
            "changes": None if self.changes is None else [each._asdict() | {"weight": None} for each in self.changes],
        }
        page = render(
            "board.html",
            title=f"Flights as of {live.as_of:%Y-%m-%d %H:%M} UTC",
            notice=SIMULATED_NOTICE if self.home.is_simulated else "",
            problem=problem,
            what_if=bool(briefing.scenario),
            late_min=LATE_MIN,
            swaps_caution=UNKNOWN,
            notes=live.notes,
            learned_until=live.version.split.validate_until,
            data=data,
        )
        write_text(target, f"<!doctype html>\n{page}")


def _columns(rows: pa.Table) -> dict[str, list[Any]]:
    """With times as minutes since 1970, and fractions no longer than a page needs."""
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if pa.types.is_timestamp(column.type):
            column = pc.divide(column.cast(pa.timestamp("s"), safe=False).cast(pa.int64()), 60)
        values = column.to_pylist()
        if pa.types.is_floating(column.type):
            values = [value and int(value * 10_000) / 10_000 for value in values]  # so 0.99999 does not become sure
        columns[name] = values
    return columns
