"""The chance of missing each connection, duty limit and curfew."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from knockon.errors import UserError
from knockon.live.arguments import FlightName
from knockon.live.limits_file import Limit
from knockon.live.what_if import Outcome
from knockon.models.default.what_if import outcomes_of
from knockon.models.inputs import Flags, Floats
from knockon.schema import KEY
from knockon.schema.live import MISSES
from knockon.sources.clocks import DAY_MIN, Clock
from knockon.sources.flight_fields import day_of_stamp
from knockon.storage.parquet import declared_rows

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
MOST_CHANCE = 0.998
LEAST_CURFEW_CHANCE = 0.01  # for a flight to be listed
COLUMNS = (*KEY, "tail", "status", "sched_dep_utc", "sched_arr_utc")

Row = dict[str, Any]


def chances_of_missing(outcome: Outcome, limits: Sequence[Limit]) -> pa.Table:
    """In the columns of MISSES, the likeliest first, and last those that cannot be worked out."""
    if not outcome.live.model.en_route:
        raise UserError("--limits needs a model that has learned arrivals: train one with `knockon run`")
    flights = _flights(outcome, limits)
    by_number: dict[tuple[str, int], list[Row]] = {}
    for flight in flights:
        by_number.setdefault((flight["carrier"], flight["flight_number"]), []).append(flight)

    def named(name: FlightName) -> list[Row]:
        return [
            each
            for each in by_number.get((name.carrier, name.number), [])
            if name.is_of(each["carrier"], each["origin"])
        ]

    rows: list[Row] = []
    for limit in limits:
        if limit.kind == "connection":
            found = [_connection(limit, named(limit.flight), named(limit.next_flight))]
        elif limit.kind == "duty":
            found = [_duty(limit, named(limit.flight), outcome.live.time_zones)]
        else:
            found = list(_curfew(limit, flights, outcome)) or [{"p_miss": 0.0, "airport": limit.airport}]
        rows += [{"kind": limit.kind, "label": limit.label} | row for row in found]
    rows.sort(key=lambda row: -row.get("p_miss", -1))
    return declared_rows(MISSES, rows)


def _flights(outcome: Outcome, limits: Sequence[Limit]) -> list[Row]:
    """Those that the limits may be about, by time, each with equally likely delays as `leaves` and `arrives`."""
    live, en_route = outcome.live, outcome.live.model.en_route
    assert en_route
    numbers = [name.number for limit in limits for name in (limit.flight, limit.next_flight) if name]
    airports = [limit.airport for limit in limits if limit.kind == "curfew"]

    def chosen(rows: pa.Table) -> np.ndarray:
        is_at_curfew = np.isin(rows["origin"].to_numpy(), airports) | np.isin(rows["dest"].to_numpy(), airports)
        is_near = rows["sched_dep_utc"].to_numpy() < np.datetime64(live.as_of + 2 * DAY)
        return np.flatnonzero(is_near & (is_at_curfew | np.isin(rows["flight_number"].to_numpy(), numbers)))

    flights: list[Row] = []
    if len(waiting := chosen(live.rows)):
        departure = outcome.departures.distribution.take(waiting)
        arrival = en_route.arrival(live.rows.take(waiting), departure, live.offsets.lost_min[waiting])
        rows = outcome.predictions.select([*COLUMNS, "p_cancel"]).take(waiting).to_pylist()
        for row, leaves, arrives in zip(rows, outcomes_of(departure), outcomes_of(arrival), strict=True):
            flights.append(row | {"leaves": leaves.round(), "arrives": arrives.round()})
    if len(airborne := chosen(live.airborne)):
        rows = live.airborne.select([*COLUMNS, "left_delay_min"]).take(airborne).to_pylist()
        for row, arrives in zip(rows, outcomes_of(live.arrival_under_way.take(airborne)), strict=True):
            flights.append(
                row | {"leaves": np.array([row["left_delay_min"]]), "arrives": arrives.round(), "p_cancel": 0}
            )
    for row in live.arrived.take(chosen(live.arrived)).to_pylist():
        delays = ((row[f"{end}_utc"] or row[f"sched_{end}_utc"]) - row[f"sched_{end}_utc"] for end in ("dep", "arr"))
        leaves, arrives = (np.array([each / MINUTE]) for each in delays)
        flights.append(row | {"leaves": leaves, "arrives": arrives, "p_cancel": 0})
    flights += live.stopped.take(chosen(live.stopped)).to_pylist()
    return sorted(flights, key=lambda flight: flight["sched_dep_utc"])


def _current(legs: list[Row]) -> Row | None:
    """The first that has not arrived, or else the last that has."""
    return next((leg for leg in legs if leg["status"] != "arrived"), legs[-1] if legs else None)


def _share(is_missed: Flags) -> float:
    """A forecast is never quite sure, though all of its outcomes may agree."""
    return min(float(is_missed.mean()), 1 if is_missed.size == 1 else MOST_CHANCE)


def _described(flight: Row, airport: str) -> Row:
    return {"flight": f"{flight['carrier']}{flight['flight_number']}", "carrier": flight["carrier"], "airport": airport}


def _connection(limit: Limit, inbound_legs: list[Row], onward_legs: list[Row]) -> Row:
    onward = _current([leg for leg in onward_legs if any(leg["origin"] == each["dest"] for each in inbound_legs)])
    inbound = [
        leg
        for leg in inbound_legs
        if onward and leg["dest"] == onward["origin"] and leg["sched_dep_utc"] < onward["sched_dep_utc"]
    ]
    if not (onward and inbound):
        names = {"flight": str(limit.flight), "next_flight": str(limit.next_flight)}
        return names | {"note": "the file has no such flights that meet at one airport"}
    first = inbound[-1]
    row = _described(first, first["dest"]) | {"next_flight": _described(onward, "")["flight"]}
    row["limit_utc"] = onward["sched_dep_utc"] - limit.minutes * MINUTE
    if stopped := next((leg for leg in (first, onward) if "leaves" not in leg), None):
        return row | {"p_miss": 1.0, "note": f"{_described(stopped, '')['flight']} is {stopped['status']}"}
    # An aircraft cannot leave before it has come in, and whoever is on it stays with it.
    late = 0.0
    if not first["tail"] or (first["carrier"], first["tail"]) != (onward["carrier"], onward["tail"]):
        spare_min = (row["limit_utc"] - first["sched_arr_utc"]) / MINUTE
        late = _share(first["arrives"][:, None] - spare_min > onward["leaves"])
    return row | {"p_miss": 1 - (1 - late) * (1 - first["p_cancel"]) * (1 - onward["p_cancel"])}


def _offset_min(clock: Clock, time_zone: str, moment: datetime) -> float:
    """How far the clock is ahead of UTC at a moment. One with no zone is the airport's."""
    if clock.utc_offset is not None:
        return clock.utc_offset
    return (moment.replace(tzinfo=ZoneInfo("UTC")).astimezone(ZoneInfo(time_zone)).utcoffset() or timedelta()) / MINUTE


def _duty(limit: Limit, legs: list[Row], time_zones: dict[str, str]) -> Row:
    if not (flight := _current(legs)):
        return {"flight": str(limit.flight), "note": "the file has no such flight"}
    # Of a number that flies several legs in a row, the duty ends with the last.
    for leg in legs[legs.index(flight) + 1 :]:
        if leg["origin"] == flight["dest"] and leg["sched_dep_utc"] - flight["sched_arr_utc"] < DAY / 4:
            flight = leg
    due, until = flight["sched_arr_utc"], limit.until
    offset = _offset_min(until, time_zones[flight["dest"]], due) * MINUTE
    # A time with no date is its first occurrence from six hours before the flight is due in.
    ends = datetime.combine(due.date(), time()) + until.minute * MINUTE - offset
    ends = due - DAY / 4 + (ends - due + DAY / 4) % DAY
    if until.date_text:
        days = filter(None, (day_of_stamp(until.date_text, is_day_first) for is_day_first in (False, True)))
        stamps = [datetime.combine(day, time()) + until.minute * MINUTE - offset for day in days]
        ends = min(stamps, key=lambda stamp: abs(stamp - due))
    row = _described(flight, flight["dest"]) | {"limit_utc": ends}
    if "arrives" not in flight:
        return row | {"note": f"the flight is {flight['status']}"}
    return row | {"p_miss": _share(flight["arrives"] > (ends - due) / MINUTE)}


def _curfew(limit: Limit, flights: list[Row], outcome: Outcome) -> Iterator[Row]:
    live, length = outcome.live, (limit.until.minute - limit.start.minute) % DAY_MIN
    movements = [
        (flight, flight[f"sched_{end}_utc"], flight[delays], note)
        for flight in flights
        for place, end, delays, note in (
            ("origin", "dep", "leaves", "departure"),
            ("dest", "arr", "arrives", "arrival"),
        )
        if flight[place] == limit.airport and delays in flight and len(flight[delays]) > 1
    ]
    if not movements:
        yield {"airport": limit.airport, "note": "no flight is left to use that airport"}
    for flight, due, delays, note in movements:
        local = due.hour * 60 + due.minute + _offset_min(limit.start, live.time_zones[limit.airport], due)
        since_start: Floats = (local + delays - limit.start.minute) % DAY_MIN
        if due < live.as_of + DAY and (chance := _share(since_start < length)) >= LEAST_CURFEW_CHANCE:
            starts = due + ((limit.start.minute - local + length) % DAY_MIN - length) * MINUTE
            yield _described(flight, limit.airport) | {"p_miss": chance, "limit_utc": starts, "note": note}
