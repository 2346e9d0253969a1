"""Link each flown leg to the one that its aircraft flew before it.

One sort of two integers finds the links, and every column is then taken by row number. In SQL, the window and the sort
back into key order would each carry all the columns, which is much slower.
"""

from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.months import first_day
from knockon.rules import ROTATION_DAYS, ROTATION_READ_DAYS, SWAPPED_TURN_MIN
from knockon.schema import KEY
from knockon.storage.arrow_columns import minutes_of
from knockon.storage.partitions import PartitionSet

TIMES = ("sched_dep_utc", "sched_arr_utc", "dep_utc", "arr_utc")
Rows = NDArray[np.int64]


def rotation_rows(flights: PartitionSet, month: str) -> pa.Table:
    """`flights` ends with the month. The rows are in the order of their keys, as the flights are."""
    since = first_day(month) - timedelta(days=ROTATION_READ_DAYS)
    legs = flights.read([*KEY, "tail", *TIMES, "is_cancelled", "is_diverted"], since)
    legs = legs.filter(pc.invert(legs["is_cancelled"]))
    day = legs["flight_date"].to_numpy()
    sched_dep, sched_arr, dep, arr = (minutes_of(legs[name]) for name in TIMES)

    by_aircraft, aircraft = _by_aircraft_and_time(legs, sched_dep)
    earlier, later = by_aircraft[:-1], by_aircraft[1:]
    is_linked = (aircraft[1:] == aircraft[:-1]) & (np.diff(sched_dep[by_aircraft]) <= ROTATION_DAYS * 1440)
    previous, leg_number = np.full(len(day), -1), np.zeros(len(day), np.int32)
    previous[later[is_linked]] = earlier[is_linked]
    days_in = (day[by_aircraft] - np.datetime64(since)).astype(np.int64)
    leg_number[by_aircraft] = _places_in_groups(aircraft * (days_in.max(initial=0) + 1) + days_in)

    start = int(day.searchsorted(np.datetime64(first_day(month))))
    these, previous, leg_number = legs[start:], previous[start:], leg_number[start:]
    is_first = previous < 0
    before = legs.select(["flight_date", "flight_number", "origin", "dest", "is_diverted"]).take(
        pa.array(previous, mask=is_first)
    )
    before_sched_arr, before_arr = (np.where(is_first, np.nan, minutes[previous]) for minutes in (sched_arr, arr))
    sched_turn = sched_dep[start:] - before_sched_arr
    ended_elsewhere = pc.and_(before["is_diverted"], np.isnan(before_arr)).fill_null(False)
    is_elsewhere = pc.not_equal(before["dest"].cast(pa.string()), these["origin"].cast(pa.string())).fill_null(False)
    return pa.table(
        {
            **{name: these[name] for name in (*KEY, "tail")},
            "leg_number": pa.array(leg_number, mask=leg_number == 0),
            **{f"prev_{name}": before[name] for name in ("flight_date", "flight_number", "origin", "dest")},
            "prev_arr_delay_min": _whole(before_arr - before_sched_arr),
            "sched_turn_min": _whole(sched_turn),
            "actual_turn_min": _whole(dep[start:] - before_arr),
            "is_swapped": sched_turn < SWAPPED_TURN_MIN,
            "is_broken": pc.or_(is_elsewhere, ended_elsewhere),
        }
    )


def _by_aircraft_and_time(legs: pa.Table, sched_dep: NDArray[np.float64]) -> tuple[Rows, Rows]:
    """The rows that have a tail, and their aircraft. Two legs that are due together stay in the order of their keys."""
    carrier, tail = legs["carrier"].combine_chunks(), legs["tail"].combine_chunks()
    rows = np.flatnonzero(tail.is_valid())
    # Some carriers report fleet numbers, so a tail identifies an aircraft only with its carrier.
    aircraft = np.asarray(carrier.indices, np.int64)[rows] * len(tail.dictionary) + np.asarray(tail.indices.drop_null())
    minutes_in = (sched_dep[rows] - sched_dep.min(initial=np.inf)).astype(np.int64)
    order = np.argsort(aircraft * 2**18 + minutes_in, kind="stable")
    return rows[order], aircraft[order]


def _places_in_groups(groups: Rows) -> Rows:
    """Each row's place among the rows of its group, from 1."""
    order, positions = np.argsort(groups, kind="stable"), np.arange(len(groups))  # they are nearly in order already
    starts = np.maximum.accumulate(np.where(np.diff(groups[order], prepend=-1) != 0, positions, 0))
    places = np.empty_like(positions)
    places[order] = positions - starts + 1
    return places


def _whole(minutes: NDArray[np.float64]) -> pa.Array:
    return pa.array(np.nan_to_num(minutes).astype(np.int32), mask=np.isnan(minutes))
