"""A column as its distinct values. A month of flights has half a million rows, but each value is parsed only once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from knockon.sources.text_columns import single_chunk
from knockon.sources.values import tidy
from knockon.storage.arrow_columns import MaskedColumn


@dataclass(frozen=True)
class DistinctValues:
    values: list[Any]  # None stands for no value
    codes: NDArray[np.signedinteger]  # for each row, the index of its value

    @classmethod
    def of(cls, rows: pa.Table, name: str) -> DistinctValues:
        """A column of text, tidied. One that the rows lack has no values."""
        if name not in rows.schema.names:
            return cls([None], np.zeros(rows.num_rows, np.int32))
        column = single_chunk(rows[name])
        values = [*map(tidy, column.dictionary.to_pylist()), None]
        return cls(
            values, (column.indices.fill_null(len(values) - 1) if column.null_count else column.indices).to_numpy()
        )

    @classmethod
    def zipped(cls, *columns: DistinctValues) -> DistinctValues:
        """The combinations of values that occur, each as a tuple."""
        combined = cls([()], np.zeros(len(columns[0].codes), np.int32))
        for column in columns:
            size = len(column.values)
            pairs = pa.array(combined.codes.astype(np.int64) * size + column.codes).dictionary_encode()
            values = [
                (*combined.values[pair // size], column.values[pair % size]) for pair in pairs.dictionary.to_pylist()
            ]
            combined = cls(values, pairs.indices.to_numpy())
        return combined

    def used(self) -> DistinctValues:
        """With None for each value that no row has."""
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return DistinctValues(
            [value if count else None for value, count in zip(self.values, counts, strict=True)], self.codes
        )

    def rows_by_code(self) -> dict[int, NDArray[np.int64]]:
        counts = np.bincount(self.codes)
        groups = np.split(np.argsort(self.codes, kind="stable"), counts.cumsum()[:-1])
        return {code: rows for code, rows in enumerate(groups) if len(rows)}

    def map(self, parse: Callable[[Any], Any]) -> DistinctValues:
        return DistinctValues([None if value is None else parse(value) for value in self.values], self.codes)

    def take(self, rows: NDArray[Any]) -> DistinctValues:
        return DistinctValues(self.values, self.codes.take(rows))

    def where(self, condition: Callable[[Any], Any] = lambda _: True) -> NDArray[np.bool_]:
        """The rows that have a value, and whose value meets the condition."""
        return self._rows_of([value is not None and bool(condition(value)) for value in self.values])

    def unreadable(self, parse: Callable[[Any], Any]) -> NDArray[np.bool_]:
        return self.where(lambda value: parse(value) is None)

    def floats(self) -> NDArray[np.float64]:
        """NaN stands for no value."""
        return np.asarray(np.array(self.values, np.float64).take(self.codes))

    def array(self, type: pa.DataType) -> pa.Array:
        if all(value is None for value in self.values):
            return pa.nulls(len(self.codes), type)
        return MaskedColumn.of(pa.array(self.values, type)).take(self.codes)

    def sorted(self) -> DistinctValues:
        """With each value once and in order, so that the codes sort as the values do. No value comes last."""
        values = [*sorted(set(self.values) - {None}), None]
        ranks = {value: rank for rank, value in enumerate(values)}
        return DistinctValues(values, np.array([ranks[value] for value in self.values], np.int32).take(self.codes))

    def text(self) -> pa.DictionaryArray:
        ordered = self.sorted()
        is_null = ordered.codes == len(ordered.values) - 1
        mask = pa.py_buffer(np.packbits(~is_null, bitorder="little")) if is_null.any() else None
        indices = pa.Array.from_buffers(pa.int32(), len(self.codes), [mask, pa.py_buffer(ordered.codes)])
        return pa.DictionaryArray.from_arrays(indices, pa.array(ordered.values[:-1], pa.string()), safe=False)

    def _rows_of(self, is_chosen: list[bool]) -> NDArray[np.bool_]:
        return np.array(is_chosen).take(self.codes) if any(is_chosen) else np.zeros(len(self.codes), bool)


def unreadable_notes(
    rows: pa.Table, headers: Mapping[str, str], parsers: Mapping[str, Callable[[str], Any]]
) -> list[str]:
    """A note on each column that has values which its parser cannot read."""
    notes = []
    for field in (each for each in parsers if each in headers):
        column = DistinctValues.of(rows, field)
        if (is_unreadable := column.unreadable(parsers[field])).any():
            example = column.values[column.codes[is_unreadable.argmax()]][:40]
            notes.append(f"{is_unreadable.sum():,} value(s) of {headers[field]} cannot be read, such as {example!r}")
    return notes


def damage_notes(rows: pa.Table) -> list[str]:
    damaged = DistinctValues.of(rows, "damaged_line").where().sum()
    note = f"{damaged:,} row(s) are left out, as they have the wrong number of fields or may be cut short"
    return [note] if damaged else []
