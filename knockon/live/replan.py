"""Cancellations and swaps of aircraft. They change the plan itself, so the model forecasts the new plan afresh."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from knockon.errors import UserError
from knockon.live.arguments import FlightName
from knockon.models.inputs import Flags, Indices, numbers
from knockon.rules import SWAPPED_TURN_MIN
from knockon.schema import KEY
from knockon.storage.arrow_columns import minutes_of


def next_named(rows: pa.Table, name: FlightName, day: date | None = None) -> int | None:
    """The row of the first departure by that name."""
    found = np.flatnonzero(
        is_named(rows, name) & (rows["flight_date"].to_numpy() == np.datetime64(day) if day else True)
    )
    return int(found[rows["sched_dep_utc"].to_numpy()[found].argmin()]) if len(found) else None


def is_named(rows: pa.Table, name: FlightName) -> Flags:
    flags = rows["flight_number"].to_numpy() == name.number
    for index in np.flatnonzero(flags):
        flags[index] = name.is_of(rows["carrier"][index].as_py(), rows["origin"][index].as_py())
    return np.asarray(flags)


def find_flight(rows: pa.Table, name: FlightName) -> int:
    if (found := next_named(rows, name)) is None:
        raise UserError(f"{name} is not among the flights that have yet to depart")
    return found


def name_of(rows: pa.Table, index: int) -> FlightName:
    return FlightName(*(rows[name][index].as_py() for name in ("carrier", "flight_number", "origin")))


def due_in(rows: pa.Table) -> np.ndarray:
    """The minute at which each flight's aircraft is scheduled to come in for it; NaN if it has no earlier leg."""
    return np.asarray(minutes_of(rows["sched_dep_utc"]) - numbers(rows, "prev1_gap_min").astype(float))


def is_aircraft_there(rows: pa.Table) -> Flags:
    """False for a flight whose aircraft's previous leg goes to another airport."""
    return np.asarray(numbers(rows, "is_inbound_elsewhere") != 1)


class Plan:
    """The tail of each flight on the gate, and whether it is cancelled."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows, self.sched_dep = rows, minutes_of(rows["sched_dep_utc"])
        self.carrier, self.origin = rows["carrier"].to_numpy(), rows["origin"].to_numpy()
        self.first_tails = rows["tail"].to_numpy()
        self.tails, self.is_cancelled = self.first_tails.copy(), np.zeros(rows.num_rows, bool)
        self.notes: list[str] = []

    def legs_from(self, flight: int) -> Indices:
        """The flight and its aircraft's later ones, in order."""
        is_same = (self.tails == self.tails[flight]) & (self.carrier == self.carrier[flight])
        legs = np.flatnonzero(is_same & (self.sched_dep >= self.sched_dep[flight]))
        return legs[np.argsort(self.sched_dep[legs], kind="stable")]

    def swap(self, one: int, other: int) -> None:
        """Each aircraft takes over the other's flight and all that follows it."""
        if problem := self._why_no_swap(one, other):
            raise UserError(f"{name_of(self.rows, one)} and {name_of(self.rows, other)} cannot swap: {problem}")
        legs, tails = (self.legs_from(one), self.legs_from(other)), (self.tails[other], self.tails[one])
        self.tails[legs[0]], self.tails[legs[1]] = tails

    def _why_no_swap(self, one: int, other: int) -> str:
        pair = [one, other]
        if self.carrier[one] != self.carrier[other] or self.origin[one] != self.origin[other]:
            return "they must be one carrier's flights from one airport"
        if not all(self.tails[pair]) or self.tails[one] == self.tails[other]:
            return "they need two different tails"
        if any((self.tails[self.first_tails == tail] != tail).any() for tail in self.first_tails[pair]):
            return "an aircraft can be in one swap only"
        for flight, aircraft in (pair, pair[::-1]):
            if not is_aircraft_there(self.rows)[aircraft]:
                return f"the leg that {self.tails[aircraft]} flies before does not end at {self.origin[one]}"
            if self.sched_dep[flight] - due_in(self.rows)[aircraft] < SWAPPED_TURN_MIN:
                name = name_of(self.rows, flight)
                return f"{self.tails[aircraft]} is not due in at least {SWAPPED_TURN_MIN} minutes before {name} leaves"
        return ""

    def cancel(self, flights: Sequence[int]) -> None:
        """Where that leaves an aircraft at the wrong airport, another is assumed to fly the rest of its legs."""
        self.is_cancelled[list(flights)] = True
        handled: set[int] = set()
        for flight in sorted(flights, key=lambda each: self.sched_dep[each]):
            if flight in handled or not (tail := self.tails[flight]):
                continue
            legs = self.legs_from(flight)
            flown = legs[~self.is_cancelled[legs]]
            # The aircraft stays where the first of a run of cancelled legs was to leave from.
            handled.update(legs[self.sched_dep[legs] < self.sched_dep[flown[0]]] if len(flown) else legs)
            if len(flown) and self.origin[flown[0]] != self.origin[flight]:
                self.tails[legs[self.sched_dep[legs] >= self.sched_dep[flown[0]]]] = f"spare for {tail}"
                self.notes.append(
                    f"{tail} stays at {self.origin[flight]}, so {name_of(self.rows, flown[0])} needs another aircraft. "
                    "A spare is assumed for it and its later legs; if there is none, cancel it too"
                )

    def changes(self) -> pa.Table:
        """The rows of `plan_changes`, which live/file_flights.sql reads."""
        columns = {name: self.rows[name] for name in KEY}
        columns |= {"new_tail": pa.array(self.tails, pa.string()), "is_called_off": self.is_cancelled}
        return pa.table(columns).filter(self.is_cancelled | (self.tails != self.first_tails))
