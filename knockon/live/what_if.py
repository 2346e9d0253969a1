"""What-if: delays, holds and ground stops, cancellations, and swaps of aircraft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from knockon.errors import UserError
from knockon.live.aircraft import Departures, with_imposed
from knockon.live.arguments import FlightName, parse_time
from knockon.live.forecast import LiveForecast, with_first_reason
from knockon.live.replan import Plan, find_flight, next_named
from knockon.models.default.what_if import Hold
from knockon.schema import KEY
from knockon.sources.airports import airport_code

LONGEST_MIN = 1440
WHAT_IF_COLUMNS = ("p_late_before", "delay_p50_before_min", "added_min")


class Stop(NamedTuple):
    """No flight leaves in the period if its `end`, which is origin or dest, is the airport."""

    start: datetime
    until: datetime
    end: str
    airport: str


class Outcome(NamedTuple):
    live: LiveForecast  # of the plan with its cancellations and swaps
    departures: Departures
    predictions: pa.Table  # in the order of `live.rows`


@dataclass(frozen=True)
class Scenario:
    delays: Sequence[tuple[FlightName, int]] = ()
    stops: Sequence[Stop] = ()
    cancellations: Sequence[FlightName] = ()
    swaps: Sequence[tuple[FlightName, FlightName]] = ()

    @classmethod
    def parse(
        cls,
        as_of: datetime,
        delay: Sequence[str] = (),
        hold: Sequence[str] = (),
        ground_stop: Sequence[str] = (),
        cancel: Sequence[str] = (),
        swap: Sequence[str] = (),
    ) -> Scenario:
        stops = [_parse_stop("--hold", "origin", text, as_of) for text in hold]
        stops += [_parse_stop("--ground-stop", "dest", text, as_of) for text in ground_stop]
        return cls(
            [*map(_parse_delay, delay)], sorted(stops), [*map(FlightName.parse, cancel)], [*map(_parse_swap, swap)]
        )

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def still_open(self, rows: pa.Table, earlier_rows: pa.Table) -> Scenario:
        """Without what has been overtaken. A name must not move on to the next day's flight of that number."""

        def is_waiting(name: FlightName, same: Sequence[str] = KEY) -> bool:
            now, then = next_named(rows, name), next_named(earlier_rows, name)
            return (
                now is not None
                and then is not None
                and rows.select(same)[now : now + 1] == earlier_rows.select(same)[then : then + 1]
            )

        return Scenario(
            [each for each in self.delays if is_waiting(each[0])],
            [each for each in self.stops if each.airport in rows[each.end].to_numpy()],
            [*filter(is_waiting, self.cancellations)],
            # Once the file shows a swap as made, making it again would undo it.
            [pair for pair in self.swaps if all(is_waiting(name, [*KEY, "tail"]) for name in pair)],
        )

    def apply(self, live: LiveForecast) -> Outcome:
        """Unless nothing is imposed, the predictions have the columns in WHAT_IF_COLUMNS too."""
        if not self:
            return Outcome(live, live.departures[1], live.predictions())
        cancelled = {find_flight(live.rows, name) for name in self.cancellations}
        for name, _ in self.delays:
            if find_flight(live.rows, name) in cancelled:
                raise UserError(f"{name} cannot be both delayed and cancelled")
        for stop in self.stops:
            if stop.airport not in live.rows[stop.end].to_numpy():
                raise UserError(
                    f"no flight is left to depart {'from' if stop.end == 'origin' else 'for'} {stop.airport}"
                )
        replanned = self._replanned(live)
        if not replanned.rows.num_rows:
            empty = pa.array([], pa.float32())
            return Outcome(replanned, replanned.departures[1], _with_columns(replanned.predictions(), [empty] * 3))
        departures, forecasts = self._imposed(replanned)
        keys = (zip(*(each.rows[name].to_pylist() for name in KEY), strict=True) for each in (live, replanned))
        place = {key: index for index, key in enumerate(next(keys))}
        earlier = [place[key] for key in next(keys)]
        before = {name: values[earlier] for name, values in live.departures[1].figures.items()}
        added = departures.figures["delay_mean_min"] - before["delay_mean_min"]
        return Outcome(
            replanned, departures, _with_columns(forecasts, [before["p_late"], before["delay_p50_min"], added])
        )

    def _replanned(self, live: LiveForecast) -> LiveForecast:
        if not (self.swaps or self.cancellations):
            return live
        plan = Plan(live.rows)
        for one, other in self.swaps:
            plan.swap(find_flight(live.rows, one), find_flight(live.rows, other))
        plan.cancel([find_flight(live.rows, name) for name in self.cancellations])
        replanned = live.with_plan(plan.changes())
        return replace(replanned, notes=replanned.notes + plan.notes)

    def _imposed(self, live: LiveForecast) -> tuple[Departures, pa.Table]:
        rows, added, forecasts = live.rows, np.zeros(live.rows.num_rows), live.predictions()
        for name, minutes in self.delays:
            added[find_flight(rows, name)] += minutes
        holds = []
        for stop in self.stops:
            start, end = (
                (np.datetime64(each) - rows["sched_dep_utc"].to_numpy()) / np.timedelta64(1, "m") for each in stop[:2]
            )
            # A flight that is due out in the period does not slip away early.
            holds.append(
                Hold(rows[stop.end].to_numpy() == stop.airport, np.where((start <= 0) & (end > 0), -np.inf, start), end)
            )
        _, estimated = live.departures
        after = with_imposed(rows, estimated, added, np.full(rows.num_rows, np.nan), holds)
        if after is estimated:
            return after, forecasts
        extra, columns = after.minutes_over(estimated), {name: forecasts[name] for name in forecasts.column_names}
        # Rounding errors must not change a flight that nothing was imposed on, or lower any forecast.
        changed = {
            name: np.where(extra > 0, np.maximum(values, columns[name]), columns[name])
            for name, values in live.figures(after).items()
        }
        return after, pa.table(
            columns | changed | {"reasons": with_first_reason(forecasts["reasons"], "the what-if", extra)}
        )


def _with_columns(forecasts: pa.Table, values: Sequence[object]) -> pa.Table:
    return pa.table([*forecasts.columns, *values], [*forecasts.column_names, *WHAT_IF_COLUMNS])


def _parse_delay(text: str) -> tuple[FlightName, int]:
    match = re.fullmatch(r"(.+)= *\+?([0-9]{1,4}) *(?:m|min)?", text.strip())
    if not match or int(match[2]) > LONGEST_MIN:
        raise UserError(f"--delay {text!r}: write it as FLIGHT=MINUTES, such as AA100=45, with at most {LONGEST_MIN}")
    return FlightName.parse(match[1]), int(match[2])


def _parse_swap(text: str) -> tuple[FlightName, FlightName]:
    if len(names := re.split("[=,]", text)) != 2:
        raise UserError(f"--swap {text!r}: write it as FLIGHT=FLIGHT, such as AA100=AA211")
    return FlightName.parse(names[0]), FlightName.parse(names[1])


def _parse_stop(option: str, end: str, text: str, as_of: datetime) -> Stop:
    match = re.fullmatch(r"(\w{3,4}) *= *(.+)/(.+)", text.strip())
    if not match:
        raise UserError(f"{option} {text!r}: write it as AIRPORT=FROM/UNTIL in UTC, such as ORD=19:00/21:00")
    start = _parse_clock_or_time(match[2], as_of - timedelta(hours=6))
    until = _parse_clock_or_time(match[3], start)
    if not timedelta() < until - start <= timedelta(minutes=LONGEST_MIN) or until <= as_of:
        raise UserError(
            f"{option} {text!r}: the period must last at most 24 hours, and end after its start and after --as-of"
        )
    return Stop(start, until, end, airport_code(match[1]))


def _parse_clock_or_time(text: str, after: datetime) -> datetime:
    """A clock time such as 19:00 stands for its first occurrence from `after` on."""
    if not re.fullmatch(r"\d\d?:\d\d", text.strip()):
        return parse_time(text)
    moment = parse_time(f"{after.date()} {text.strip()}")
    return moment + timedelta(days=1) if moment < after else moment
