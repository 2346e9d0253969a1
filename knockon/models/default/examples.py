"""Training rows, held compactly, and in an order that does not depend on how they were read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from knockon.models.inputs import Flags, Floats, Indices, Inputs
from knockon.models.target import delay_of

# A model would memorise these. Trailing measures tell it the same things, and work for a new airport or season too.
LEFT_OUT = ("origin", "dest", "month_of_year")
# With fewer days of data than this, these inputs only tell the model which day it is.
FEW_DAYS = 28
LEFT_OUT_WITH_FEW_DAYS = ("day_of_week", "record_count")


def choose_inputs(rows: pa.Table, candidates: Sequence[str]) -> Inputs:
    left_out = LEFT_OUT + (LEFT_OUT_WITH_FEW_DAYS if len(rows["flight_date"].unique()) < FEW_DAYS else ())
    return Inputs.fit(rows, [name for name in candidates if name not in left_out], most_missing=0.97)


@dataclass(frozen=True)
class Examples:
    matrix: Floats  # in half precision, which holds whole minutes exactly up to 34 hours
    delay_min: Floats  # NaN for a flight with no outcome
    is_cancelled: Flags
    is_validation: Flags
    order: Indices

    @classmethod
    def read(cls, batches: Iterable[pa.Table], count: int, inputs: Inputs) -> "Examples":
        matrix, start, labels = np.empty((count, len(inputs.names)), np.float16), 0, []
        for rows in batches:
            matrix[start : start + rows.num_rows] = inputs.matrix(rows).clip(-60_000, 60_000)
            flags = (rows[name].to_numpy() for name in ("is_cancelled", "is_validation", "sample_hash"))
            labels.append((delay_of(rows), *flags))
            start += rows.num_rows
        delay, is_cancelled, is_validation, sample_hash = map(np.concatenate, zip(*labels, strict=True))
        return cls(matrix, delay, is_cancelled, is_validation, np.argsort(sample_hash))

    def rows(self, validation: bool | None = None) -> Indices:
        """The rows with an outcome, in a fixed random order: of the validation days, the training days, or both."""
        is_wanted = ~np.isnan(self.delay_min)
        if validation is not None:
            is_wanted &= self.is_validation == validation
        return np.asarray(self.order[is_wanted[self.order]])

    def floats(self, rows: Indices) -> Floats:
        return self.matrix[rows].astype(np.float32)
