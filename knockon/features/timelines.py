"""A timeline tells what was known about a key, such as an airport, at any minute.

Looking something up in one is an as-of join. DuckDB has those, but it sorts both sides again for each, and a month of
features needs eighteen.
"""

from collections.abc import Container

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.features.rank_index import Int64s, RankIndex
from knockon.storage.arrow_columns import MaskedColumn

Int32s = NDArray[np.int32]
STEPS_MIN = (1440, 60, 5, 1)


class Timeline:
    """One row for each key and minute at which something changed, sorted by key and then by time.

    The very first row is empty, and so is each key's last. A look-up from before a key's first row therefore finds an
    empty row, as does a look-up of an unknown key.
    """

    def __init__(self, keys: pa.Array) -> None:
        self._keys = pc.unique(keys).drop_null()
        self.measures: dict[str, MaskedColumn] = {}

    def codes_of(self, keys: pa.Array) -> Int64s:
        """The keys numbered from 1. An unknown key gets 0."""
        return np.asarray(pc.index_in(keys, self._keys).fill_null(-1), np.int64) + 1

    def rows_at(self, codes: Int64s, minutes: Int32s) -> Int64s:
        """Each key's last row at or before its minute."""
        return self._index.count_up_to(self._slots(codes, minutes))

    def _build_index(self, changes: list[tuple[Int64s, Int32s]]) -> list[Int64s]:
        """Give a row to each change, which is a key's code and a minute. Returns those rows."""
        ends = [int(end(minutes)) for _, minutes in changes if len(minutes) for end in (np.min, np.max)] or [0]
        first, last = min(ends), max(ends)
        # Many timelines change only once a day or once an hour, and need no slots for the minutes between.
        self._step = next(step for step in STEPS_MIN if all(_is_on_grid(each - first, step) for _, each in changes))
        self._start, self._slots_per_key = first - self._step, (last - first) // self._step + 2
        slots = [self._slots(*change) for change in changes]
        self._index = RankIndex(slots, (len(self._keys) + 1) * self._slots_per_key)
        return [self._index.count_up_to(each) for each in slots]

    def _slots(self, codes: Int64s, minutes: Int32s) -> Int64s:
        """One number for a key and a minute, which sorts by key and then by time."""
        steps = ((minutes - self._start) // self._step).clip(0, self._slots_per_key - 1)
        return np.asarray(codes * self._slots_per_key + steps)


class LatestValues(Timeline):
    """Each struct's values hold from its minute `since` until its key's next. Each key must end with an empty one."""

    def __init__(self, keys: pa.Array, states: pa.StructArray) -> None:
        super().__init__(keys)
        fields = _fields(states)
        [rows] = self._build_index([(self.codes_of(keys), _integers(fields.pop("since")))])
        order = np.zeros(self._index.count + 1, np.int64)
        order[rows] = 1 + np.arange(len(rows))
        for name, values in fields.items():
            self.measures[name] = MaskedColumn.of(pa.concat_arrays([pa.nulls(1, values.type), values]).take(order))


class WindowAggregates(Timeline):
    """Sums and means over intervals. An interval's values count from its minute `since` to just before `until`.

    Integers are summed. Floats, which must hold whole numbers, are averaged where they are not null.
    """

    def __init__(self, keys: pa.Array, intervals: list[pa.StructArray], wanted: Container[str]) -> None:
        super().__init__(keys)
        codes, changes, values_by_struct = self.codes_of(keys), [], []
        for fields in map(_fields, intervals):
            since, until = fields.pop("since"), fields.pop("until")
            is_used = pc.less(since, until).fill_null(False).to_numpy(zero_copy_only=False) & (codes > 0)
            changes += [(codes[is_used], _integers(edge)[is_used]) for edge in (since, until)]
            values_by_struct.append((is_used, {name: values for name, values in fields.items() if name in wanted}))
        rows = self._build_index(changes)
        for starts, stops, (is_used, fields) in zip(rows[::2], rows[1::2], values_by_struct, strict=True):
            self._aggregate(starts, stops, is_used, fields)

    def _aggregate(
        self, starts: Int64s, stops: Int64s, is_used: NDArray[np.bool_], fields: dict[str, pa.Array]
    ) -> None:
        last_is_valid = None
        for name, values in fields.items():
            sums = self._running_sum(starts, stops, _integers(values)[is_used])
            if pa.types.is_integer(values.type):
                self.measures[name] = MaskedColumn(pa.array(sums))
                continue
            is_valid = values.is_valid().to_numpy(zero_copy_only=False)[is_used]
            # Most means have their nulls in the same rows, and can share one count.
            if last_is_valid is None or not np.array_equal(is_valid, last_is_valid):
                last_is_valid, counts = is_valid, self._running_sum(starts, stops, is_valid.astype(np.int32))
            with np.errstate(invalid="ignore"):
                self.measures[name] = MaskedColumn(pa.array(np.divide(sums, counts, dtype=np.float32)))

    def _running_sum(self, starts: Int64s, stops: Int64s, amounts: Int32s) -> Int32s:
        """Every amount is added and later subtracted, so each key ends at zero and one pass serves all the keys."""
        changes = np.zeros(self._index.count + 1, np.int32)
        np.add.at(changes, starts, amounts)
        np.subtract.at(changes, stops, amounts)
        return changes.cumsum(out=changes)


def _is_on_grid(minutes: Int32s, step: int) -> bool:
    return step == 1 or np.array_equal(minutes // step * step, minutes)


def _fields(struct: pa.StructArray) -> dict[str, pa.Array]:
    return dict(zip(struct.type.names, struct.flatten(), strict=True))


def _integers(values: pa.Array) -> Int32s:
    return np.asarray(values.cast(pa.int32(), safe=False).fill_null(0).to_numpy())
