"""Staged rows as typed columns, in the order of their keys."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.sources import flight_fields
from knockon.sources.airports import Airport, distances_km
from knockon.sources.clocks import Clock
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.flight_fields import CAUSE_DELAYS, CLOCKS, DELAYS, PARSERS, day_of_stamp
from knockon.sources.time_zones import Offsets, offsets_between

INTEGER = pa.int32()
LONGEST_DELAY_MIN = 99_999  # arithmetic on a larger number could overflow
# A row is rejected if one of these has text that cannot be read. Any other field is only left blank.
OUTCOME_FIELDS = ("dep_delay", "arr_delay", "dep_time", "arr_time", "cancelled", "diverted")


class FlightValues:
    def __init__(self, rows: pa.Table) -> None:
        self.source_rows = rows
        self._texts: dict[str, DistinctValues] = {}
        days = rows["day"].combine_chunks().view(INTEGER)
        parts = [
            DistinctValues.of(rows, field).map(PARSERS[field]).sorted()
            for field in ("carrier", "flight_number", "origin", "dest")
        ]
        keys = days.fill_null(0).to_numpy().astype(np.int64)
        for part in parts:
            keys = keys * len(part.values) + part.codes
        self.order = np.argsort(keys)  # for each of these rows, its place among the source rows
        self.keys = keys.take(self.order)

    def text(self, field: str) -> DistinctValues:
        if field not in self._texts:
            self._texts[field] = DistinctValues.of(self.source_rows, field).take(self.order)
        return self._texts[field]

    def parsed(self, field: str) -> DistinctValues:
        return self.text(field).map(PARSERS[field])

    def rows_with_repeated_keys(self, among: NDArray[np.bool_]) -> NDArray[np.intp]:
        rows, keys = np.flatnonzero(among), self.keys[among]
        repeats = np.flatnonzero(keys[1:] == keys[:-1])
        return rows[np.union1d(repeats, repeats + 1)]

    def lowest_of_key(self, values: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each row, the lowest of these values among the rows with its key."""
        starts = np.flatnonzero(np.diff(self.keys, prepend=self.keys[:1] - 1))
        return np.repeat(np.minimum.reduceat(values, starts), np.diff(starts, append=len(values)))

    @cached_property
    def has_stamps(self) -> bool:
        """Whether any time comes with its own day or zone."""
        return any(clock and clock.is_stamp for field in CLOCKS for clock in self.parsed(field).values)

    def described(self) -> dict[str, pa.Array]:
        """The columns of `flights` that need no cleaning."""
        columns = {name: self.parsed(name).text() for name in ("carrier", "origin", "dest")}
        columns["flight_date"] = self._staged("day")
        columns["flight_number"] = self.parsed("flight_number").array(INTEGER)
        columns["tail"] = self.text("tail").map(flight_fields.tail).text()
        columns["cancellation_cause"] = self.parsed("cancellation_code").text()
        for field in ("taxi_in", "gate_return_total", "gate_return_longest", *CAUSE_DELAYS):
            columns[f"{field}_min"] = self.parsed(field).array(INTEGER)
        for end in ("origin", "dest"):
            city, state = self.text(f"{end}_city"), self.text(f"{end}_state").map(str.upper)
            if not state.where().all():
                state = DistinctValues.zipped(state, city.map(flight_fields.state_of_city)).map(_first_given)
            columns |= {f"{end}_city": city.text(), f"{end}_state": state.text()}
        return columns

    def numbers(self) -> dict[str, Any]:
        """The columns of `flight_values` that do not depend on the airports."""
        columns = {
            "midnight": np.asarray(self._staged("day").view(INTEGER).fill_null(0)) * 1440,
            "has_date": self._staged("day").is_valid(),
            "has_carrier": self.parsed("carrier").where(),
            "has_flight_number": self.parsed("flight_number").where(),
            "is_damaged": self.text("damaged_line").where(),
            "is_cut": self.text("is_cut").where(),
            "is_pending": self._staged("is_pending").fill_null(False),
            "has_dep_delays": self._staged("has_dep_delays"),
            "has_arr_delays": self._staged("has_arr_delays"),
            "sched_block": self.parsed("sched_elapsed").array(INTEGER),
            "taxi_out_min": self.parsed("taxi_out").array(INTEGER),
            "is_cancelled": self.parsed("cancelled").array(pa.bool_()),
            "is_diverted": self.parsed("diverted").array(pa.bool_()),
            "has_huge_delay": self.parsed("dep_delay").where(_is_huge) | self.parsed("arr_delay").where(_is_huge),
        }
        for field in DELAYS:
            columns[field] = self.parsed(field).map(lambda delay: None if _is_huge(delay) else delay).array(INTEGER)
        for field in OUTCOME_FIELDS:
            columns[f"is_{field}_unreadable"] = self.text(field).unreadable(PARSERS[field])
        for field in CLOCKS:
            clocks, name = self.parsed(field), field.removesuffix("_time")
            columns[f"{name}_clock"] = clocks.map(lambda clock: clock.minute).array(INTEGER)
            if self.has_stamps:
                parts = {part: clocks.map(read).array(INTEGER) for part, read in STAMP_PARTS.items()}
                columns[f"{name}_stamp"] = pa.StructArray.from_arrays(parts.values(), parts.keys())
        return columns

    def places(self, airports: Mapping[str, Airport], first_day: date, last_day: date) -> dict[str, Any]:
        """The other columns of `flight_values`: each end's clock, and the distance between them."""
        origins, dests = (
            self.parsed(end).map(lambda code: code if code in airports else None) for end in ("origin", "dest")
        )
        routes = DistinctValues.zipped(origins, dests)
        known = np.array([all(route) for route in routes.values])
        ends = [[airports[code].position for code in route] for route in routes.values if all(route)]
        distances = np.full(len(known), np.nan)
        distances[known] = distances_km(*np.reshape(ends, (-1, 4)).T).round()
        distances_or_none = [None if np.isnan(each) else int(each) for each in distances.tolist()]
        columns = {
            "has_unknown_airport": ~known.take(routes.codes),
            "is_round_trip": routes.where(lambda route: route[0] == route[1]),
            "distance_km": DistinctValues(distances_or_none, routes.codes).array(INTEGER),
        }
        for name, end in (("origin_zone", origins), ("dest_zone", dests)):
            offsets = [
                offsets_between(airports[code].time_zone if code else "UTC", first_day, last_day) for code in end.values
            ]
            parts = [np.array(part, np.int32).take(end.codes) for part in zip(*offsets, strict=True)]
            columns[name] = pa.StructArray.from_arrays(parts, Offsets._fields)
        return columns

    def _staged(self, name: str) -> pa.Array:
        if name not in self.source_rows.schema.names:
            return pa.nulls(len(self.order), pa.bool_())
        return self.source_rows[name].combine_chunks().take(self.order)


def with_file_traits(rows: pa.Table) -> pa.Table:
    """One file's rows, each marked with whether the file gives delays at all."""
    for field in ("dep_delay", "arr_delay"):
        is_given = DistinctValues.of(rows, field).where().any()
        rows = rows.append_column(f"has_{field}s", pa.array(np.full(rows.num_rows, is_given)))
    return rows


def _first_given(values: tuple[Any, ...]) -> Any:
    return next(filter(None, values), None)


def _is_huge(delay: int) -> bool:
    return abs(delay) > LONGEST_DELAY_MIN


def _stamp_day(clock: Clock, is_day_first: bool) -> int | None:
    """In days since 1970. Where the day and the month could be either way round, the flight's date decides later."""
    day = clock.date_text and day_of_stamp(clock.date_text, is_day_first)
    return (day - date(1970, 1, 1)).days if day else None


STAMP_PARTS: dict[str, Callable[[Clock], int | None]] = {
    "month_first_day": lambda clock: _stamp_day(clock, is_day_first=False),
    "day_first_day": lambda clock: _stamp_day(clock, is_day_first=True),
    "days_later": lambda clock: clock.days_later,
    "utc_offset": lambda clock: clock.utc_offset,
}
