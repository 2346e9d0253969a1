"""Find the swaps of aircraft that save most delay.

Plain arithmetic on when each aircraft should be ready picks the candidates. The model then forecasts the plan with
them, as it does for a what-if, and gives the savings that are shown.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.live.aircraft import MOST_LATER_LEGS, follows, slack_min
from knockon.live.forecast import LiveForecast
from knockon.live.replan import due_in, find_flight, is_aircraft_there, name_of, next_named
from knockon.live.what_if import Outcome, Scenario
from knockon.models.inputs import Floats, numbers
from knockon.rules import SWAPPED_TURN_MIN
from knockon.schema.live import SWAPS
from knockon.sources.file_format import normalise
from knockon.storage.arrow_columns import minutes_of
from knockon.storage.parquet import declared_rows

NOTICE_MIN, AHEAD_MIN = 20, 720  # both flights must be due out between these times from now
LEAST_SAVING_MIN = 10
CANDIDATES_PER_SWAP = 3
TYPE_HEADERS = ("AIRCRAFTTYPE", "ACTYPE", "EQUIPMENT", "FLEET", "SUBFLEET")
UNKNOWN = "Crews, maintenance, gates, seats sold and where each aircraft must end its day are not known: check them."


def suggest_swaps(live: LiveForecast, scenario: Scenario, outcome: Outcome, count: int) -> pa.Table:
    """In the columns of SWAPS, the best first. No aircraft is in two, so any of them can be made together."""
    rows, (types, is_type_given) = outcome.live.rows, _types(outcome.live)
    changed = [*scenario.cancellations, *(name for pair in scenario.swaps for name in pair)]
    busy = {_aircraft(live.rows, find_flight(live.rows, name)) for name in changed}
    pairs: list[tuple[int, int]] = []
    for pair in _candidates(outcome, types):
        aircraft = {_aircraft(rows, each) for each in pair}
        # A name means the next departure of that number, so no later one can be asked for.
        if not aircraft & busy and all(next_named(rows, name_of(rows, each)) == each for each in pair):
            pairs.append(pair)
            busy |= aircraft
        if len(pairs) == CANDIDATES_PER_SWAP * count:
            break
    names = [(name_of(rows, one), name_of(rows, other)) for one, other in pairs]
    after = replace(scenario, swaps=[*scenario.swaps, *names]).apply(live) if pairs else outcome
    delays_before, delays_after = _delay_by_aircraft(outcome), _delay_by_aircraft(after)
    swaps: list[dict[str, Any]] = []
    for (one, other), (name, other_name) in zip(pairs, names, strict=True):
        both = _aircraft(rows, one), _aircraft(rows, other)
        saved = sum(delays_before[each] - delays_after[each] for each in both)
        if saved >= LEAST_SAVING_MIN:
            swaps.append(
                {"swap": f"{name}={other_name}", "carrier": name.carrier, "airport": name.origin}
                | {"tail": both[0][1], "other_tail": both[1][1], "saved_min": round(saved)}
                | {"sched_dep_utc": rows["sched_dep_utc"][one].as_py()}
                | {"other_sched_dep_utc": rows["sched_dep_utc"][other].as_py()}
                | {"aircraft_type": types[one] if is_type_given else None}
            )
    swaps.sort(key=lambda swap: -swap["saved_min"])
    return declared_rows(SWAPS, swaps[:count])


def _aircraft(rows: pa.Table, index: int) -> tuple[str, str]:
    return rows["carrier"][index].as_py(), rows["tail"][index].as_py()


def _delay_by_aircraft(outcome: Outcome) -> dict[tuple[str, str], float]:
    """Leaving early saves nobody anything, so only lateness counts."""
    rows = outcome.live.rows.select(["carrier", "tail"])
    late = outcome.departures.distribution.mean_excess(np.zeros(rows.num_rows))
    sums = rows.append_column("late", pa.array(late)).group_by(["carrier", "tail"]).aggregate([("late", "sum")])
    return {(each["carrier"], each["tail"]): each["late_sum"] for each in sums.to_pylist()}


def _types(live: LiveForecast) -> tuple[list[str | None], bool]:
    """Each flight's type of aircraft, and whether the file gives it. If not, its tail's series stands for it."""
    for header in live.own_columns.column_names:
        if normalise(header) in TYPE_HEADERS:
            given = live.own_columns[header].take(live.rows["source_row"]).to_pylist()
            return [(each or "").strip().upper() or None for each in given], True
    return [tail and series_of(tail) for tail in live.rows["tail"].to_pylist()], False


def series_of(tail: str) -> str:
    """Airlines register a fleet in a block, such as N301DN to N399DN, which becomes N3..DN.

    Where a tail is five digits, as at United, the last three are the number in the fleet.
    """
    if re.fullmatch(r"N\d{5}", tail):
        return f"N..{tail[3]}.."
    return re.sub(r"(?<=\d)\d", ".", tail)


def _candidates(outcome: Outcome, types: list[str | None]) -> list[tuple[int, int]]:
    """Pairs of a flight whose aircraft will be late and another flight, the most promising first."""
    live, rows = outcome.live, outcome.live.rows
    sched_dep, is_next = minutes_of(rows["sched_dep_utc"]), follows(rows)
    imposed = outcome.departures.minutes_over(live.departures[0])
    ready = sched_dep + numbers(rows, "ready_delay_min").astype(float) + np.roll(imposed, 1) * is_next
    lead = (rows["sched_dep_utc"].to_numpy() - np.datetime64(live.as_of)) / np.timedelta64(1, "m")
    is_open = (lead >= NOTICE_MIN) & (lead <= AHEAD_MIN) & is_aircraft_there(rows) & ~np.isnan(ready + due_in(rows))
    groups: dict[tuple[str | None, ...], list[int]] = {}
    carrier, origin = rows["carrier"].to_numpy(), rows["origin"].to_numpy()
    for flight in np.flatnonzero(is_open).tolist():
        if types[flight]:
            groups.setdefault((carrier[flight], origin[flight], types[flight]), []).append(flight)

    absorbed, arrives, found = _slack_until_each_leg(rows), due_in(rows), []
    for group in (np.array(each) for each in groups.values() if len(each) > 1):
        # By aircraft and by flight: the lateness of that flight and its later legs, if that aircraft flies them.
        lateness = ready[group, None] - sched_dep[group]
        cost = (lateness[:, :, None] - absorbed[group]).clip(min=0).sum(axis=2)
        cost[sched_dep[group] - arrives[group, None] < SWAPPED_TURN_MIN] = 1e9
        own = np.diag(cost)
        saving = own[:, None] + own - cost - cost.T
        is_worth = (saving >= LEAST_SAVING_MIN) & (own[:, None] > own) & (own[:, None] < 1e9)
        found += [(-saving[one, other], int(group[one]), int(group[other])) for one, other in np.argwhere(is_worth)]
    tails = rows["tail"].to_numpy()
    return [(one, other) for _, one, other in sorted(found) if tails[one] != tails[other]]


def _slack_until_each_leg(rows: pa.Table) -> Floats:
    """[flights, legs]: the delay that is absorbed before each of the aircraft's legs from this one on."""
    slack = np.append(np.where(follows(rows), slack_min(rows), np.inf), np.full(MOST_LATER_LEGS, np.inf))
    later = np.lib.stride_tricks.sliding_window_view(slack[1:], MOST_LATER_LEGS)
    return np.asarray(np.pad(later.cumsum(axis=1), ((0, 0), (1, 0))))
