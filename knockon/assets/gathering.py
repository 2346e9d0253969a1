"""Picking a column's values by row number."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


@dataclass(frozen=True)
class Values:
    """A column with its nulls held apart, since Arrow's `take` is five times slower where there are any.

    In floats, NaN stands for null.
    """

    filled: pa.Array
    is_known: NDArray[np.bool_] | None = None

    @classmethod
    def of(cls, column: pa.Array) -> "Values":
        if not column.null_count:
            return cls(column)
        if pa.types.is_floating(column.type):
            return cls(column.fill_null(np.nan))
        filled = pa.Array.from_buffers(column.type, len(column), [None, *column.buffers()[1:]], offset=column.offset)
        return cls(filled, column.is_valid().to_numpy(zero_copy_only=False))

    def take(self, rows: NDArray[np.int64]) -> pa.Array:
        taken = pc.take(self.filled, rows, boundscheck=False)
        if pa.types.is_floating(taken.type):
            is_known = ~np.isnan(taken.to_numpy())
        elif self.is_known is not None:
            is_known = self.is_known[rows]
        else:
            return taken
        mask = pa.py_buffer(np.packbits(is_known, bitorder="little"))
        return pa.Array.from_buffers(taken.type, len(taken), [mask, *taken.buffers()[1:]])
