"""What was known of a subject, such as an airport, at any minute.

This is an as-of join. DuckDB sorts both sides anew for each one, and a month of features needs eighteen.
"""

from collections.abc import Container

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.assets.features.ranks import Numbers, Ranks
from knockon.assets.gathering import Values

Integers = NDArray[np.int32]
STEPS = (1440, 60, 5, 1)


class Timeline:
    """A row for each subject and minute at which something changed, by subject and then by time.

    The first row is empty, and so is each subject's last. A look-up from before a subject's first row therefore finds
    an empty one, as does one for an unknown subject.
    """

    def __init__(self, subject: pa.Array) -> None:
        self._subjects = pc.unique(subject).drop_null()
        self.measures: dict[str, Values] = {}

    def numbers_of(self, subject: pa.Array) -> Numbers:
        """From 1. A subject that it does not have gets 0."""
        return np.asarray(pc.index_in(subject, self._subjects).fill_null(-1), np.int64) + 1

    def rows_at(self, numbers: Numbers, minutes: Integers) -> Numbers:
        """Each subject's last row at or before its minute."""
        return self._ranks.count_up_to(self._keys(numbers, minutes))

    def _lay_out(self, changes: list[tuple[Numbers, Integers]]) -> list[Numbers]:
        """Make room for changes, given as subjects' numbers and minutes, and return the row of each."""
        ends = [int(end(minutes)) for _, minutes in changes if len(minutes) for end in (np.min, np.max)] or [0]
        # Many timelines change only once a day or an hour, and need no place for the minutes between.
        self._step = next(step for step in STEPS if all(_is_on_grid(each - min(ends), step) for _, each in changes))
        self._first, self._width = min(ends) - self._step, (max(ends) - min(ends)) // self._step + 2
        keys = [self._keys(*change) for change in changes]
        self._ranks = Ranks(keys, (len(self._subjects) + 1) * self._width)
        return [self._ranks.count_up_to(each) for each in keys]

    def _keys(self, numbers: Numbers, minutes: Integers) -> Numbers:
        return np.asarray(numbers * self._width + ((minutes - self._first) // self._step).clip(0, self._width - 1))


class States(Timeline):
    """Each state stands from the minute `since` until its subject's next. Each subject must end on an empty one."""

    def __init__(self, subject: pa.Array, states: pa.StructArray) -> None:
        super().__init__(subject)
        fields = _fields(states)
        [rows] = self._lay_out([(self.numbers_of(subject), _integers(fields.pop("since")))])
        order = np.zeros(self._ranks.count + 1, np.int64)
        order[rows] = 1 + np.arange(len(rows))
        for name, values in fields.items():
            self.measures[name] = Values.of(pa.concat_arrays([pa.nulls(1, values.type), values]).take(order))


class Totals(Timeline):
    """Sums and means over spans. A span's values count from the minute `since` to just before `until`.

    Integers are summed. Floats, which must be whole numbers, are averaged where they are not null.
    """

    def __init__(self, subject: pa.Array, spans: list[pa.StructArray], wanted: Container[str]) -> None:
        super().__init__(subject)
        numbers, changes, counted = self.numbers_of(subject), [], []
        for fields in map(_fields, spans):
            since, until = fields.pop("since"), fields.pop("until")
            counts = pc.less(since, until).fill_null(False).to_numpy(zero_copy_only=False) & (numbers > 0)
            changes += [(numbers[counts], _integers(edge)[counts]) for edge in (since, until)]
            counted.append((counts, {name: values for name, values in fields.items() if name in wanted}))
        rows = self._lay_out(changes)
        for starts, stops, (counts, fields) in zip(rows[::2], rows[1::2], counted, strict=True):
            self._measure(starts, stops, counts, fields)

    def _measure(self, starts: Numbers, stops: Numbers, counts: NDArray[np.bool_], fields: dict[str, pa.Array]) -> None:
        counted = None
        for name, values in fields.items():
            totals = self._running(starts, stops, _integers(values)[counts])
            if pa.types.is_integer(values.type):
                self.measures[name] = Values(pa.array(totals))
                continue
            is_known = values.is_valid().to_numpy(zero_copy_only=False)[counts]
            if counted is None or not np.array_equal(is_known, counted):  # means mostly share their divisor
                counted, sizes = is_known, self._running(starts, stops, is_known.astype(np.int32))
            with np.errstate(invalid="ignore"):
                self.measures[name] = Values(pa.array(np.divide(totals, sizes, dtype=np.float32)))

    def _running(self, starts: Numbers, stops: Numbers, amounts: Integers) -> Integers:
        """Whatever enters also leaves, so each subject sums to zero and one pass serves them all."""
        changes = np.zeros(self._ranks.count + 1, np.int32)
        np.add.at(changes, starts, amounts)
        np.subtract.at(changes, stops, amounts)
        return changes.cumsum(out=changes)


def _is_on_grid(minutes: Integers, step: int) -> bool:
    return step == 1 or np.array_equal(minutes // step * step, minutes)


def _fields(struct: pa.StructArray) -> dict[str, pa.Array]:
    return dict(zip(struct.type.names, struct.flatten(), strict=True))


def _integers(values: pa.Array) -> Integers:
    return np.asarray(values.cast(pa.int32(), safe=False).fill_null(0).to_numpy())
