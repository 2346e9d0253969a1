"""Arrow columns as arrays, and taking their values by row number."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def minutes_of(times: pa.ChunkedArray) -> NDArray[np.float64]:
    """Minutes since 1970. NaN stands for no time."""
    return np.asarray(times.cast(pa.int64()).to_numpy() / 60_000_000)


@dataclass(frozen=True)
class MaskedColumn:
    """A column whose nulls are kept in a separate mask, because Arrow's `take` is five times slower with nulls.

    A column of floats needs no mask: NaN stands for null.
    """

    values: pa.Array
    is_valid: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, column: pa.Array) -> MaskedColumn:
        if not column.null_count:
            return cls(column)
        if pa.types.is_floating(column.type):
            return cls(column.fill_null(np.nan))
        values = pa.Array.from_buffers(column.type, len(column), [None, *column.buffers()[1:]], offset=column.offset)
        return cls(values, column.is_valid().to_numpy(zero_copy_only=False))

    def take(self, rows: NDArray[np.integer]) -> pa.Array:
        taken = pc.take(self.values, rows, boundscheck=False)
        if pa.types.is_floating(taken.type):
            is_valid = ~np.isnan(taken.to_numpy())
        elif self.is_valid is not None:
            is_valid = self.is_valid.take(rows)
        else:
            return taken
        mask = pa.py_buffer(np.packbits(is_valid, bitorder="little"))
        return pa.Array.from_buffers(taken.type, len(taken), [mask, *taken.buffers()[1:]])
