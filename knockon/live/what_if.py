"""What-if: delays added to flights, and airports held for a period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa

from knockon.errors import UserError
from knockon.live.aircraft import with_imposed
from knockon.live.arguments import FlightName, parse_time
from knockon.live.forecast import LiveForecast, with_first_reason
from knockon.models.default.what_if import Hold
from knockon.sources.airports import airport_code

LONGEST_MIN = 1440
WHAT_IF_COLUMNS = ("p_late_before", "delay_p50_before_min", "added_min")


@dataclass(frozen=True)
class Scenario:
    delays: list[tuple[FlightName, int]]
    holds: list[tuple[str, datetime, datetime]]

    @classmethod
    def parse(cls, delays: Sequence[str], holds: Sequence[str], as_of: datetime) -> Scenario:
        return cls(
            [_parse_delay(text) for text in delays],
            sorted((_parse_hold(text, as_of) for text in holds), key=lambda hold: hold[1]),
        )

    def apply(self, live: LiveForecast, forecasts: pa.Table) -> pa.Table:
        """The forecasts under the scenario, with the columns in WHAT_IF_COLUMNS added."""
        rows, added = live.rows, np.zeros(live.rows.num_rows)
        for name, minutes in self.delays:
            added[_find_flight(rows, name)] += minutes
        sched_dep, origin = rows["sched_dep_utc"].to_numpy(), rows["origin"].to_numpy()
        holds = []
        for airport, *period in self.holds:
            if airport not in origin:
                raise UserError(f"no flight is left to depart from {airport}")
            start, end = ((np.datetime64(moment) - sched_dep) / np.timedelta64(1, "m") for moment in period)
            holds.append(Hold(origin == airport, start, end))
        _, estimated = live.departures
        after = with_imposed(rows, estimated, added, np.full(rows.num_rows, np.nan), holds)
        extra = after.minutes_over(estimated)

        columns = {name: forecasts[name] for name in forecasts.column_names}
        # Rounding errors must not change a flight that nothing was imposed on, or lower any forecast.
        changed = {
            name: np.where(extra > 0, np.maximum(values, columns[name]), columns[name])
            for name, values in live.figures(after).items()
        }
        reasons = with_first_reason(forecasts["reasons"], "the what-if", extra)
        before = {"p_late_before": forecasts["p_late"], "delay_p50_before_min": forecasts["delay_p50_min"]}
        return pa.table(columns | changed | before | {"added_min": extra, "reasons": reasons})


def _find_flight(rows: pa.Table, name: FlightName) -> int:
    if (found := next_named(rows, name)) is None:
        raise UserError(f"{name} is not among the flights that have yet to depart")
    return found


def next_named(rows: pa.Table, name: FlightName, day: date | None = None) -> int | None:
    """The row of the first departure by that name."""
    is_named = (rows["carrier"].to_numpy() == name.carrier) & (rows["flight_number"].to_numpy() == name.number)
    is_named &= rows["flight_date"].to_numpy() == np.datetime64(day) if day else True
    found = np.flatnonzero(is_named & (rows["origin"].to_numpy() == name.origin if name.origin else True))
    return int(found[rows["sched_dep_utc"].to_numpy()[found].argmin()]) if len(found) else None


def _parse_delay(text: str) -> tuple[FlightName, int]:
    match = re.fullmatch(r"(.+)= *\+?([0-9]{1,4}) *(?:m|min)?", text.strip())
    if not match or int(match[2]) > LONGEST_MIN:
        raise UserError(f"--delay {text!r}: write it as FLIGHT=MINUTES, such as AA100=45, with at most {LONGEST_MIN}")
    return FlightName.parse(match[1]), int(match[2])


def _parse_hold(text: str, as_of: datetime) -> tuple[str, datetime, datetime]:
    match = re.fullmatch(r"(\w{3,4}) *= *(.+)/(.+)", text.strip())
    if not match:
        raise UserError(f"--hold {text!r}: write it as AIRPORT=FROM/UNTIL in UTC, such as ORD=19:00/21:00")
    start = _parse_clock_or_time(match[2], as_of - timedelta(hours=6))
    end = _parse_clock_or_time(match[3], start)
    if not timedelta() < end - start <= timedelta(minutes=LONGEST_MIN) or end <= as_of:
        raise UserError(
            f"--hold {text!r}: the period must last at most 24 hours, and end after its start and after --as-of"
        )
    return airport_code(match[1]), start, end


def _parse_clock_or_time(text: str, after: datetime) -> datetime:
    """A clock time such as 19:00 stands for its first occurrence from `after` on."""
    if not re.fullmatch(r"\d\d?:\d\d", text.strip()):
        return parse_time(text)
    moment = parse_time(f"{after.date()} {text.strip()}")
    return moment + timedelta(days=1) if moment < after else moment
