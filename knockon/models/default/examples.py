"""Training rows, held compactly and in an order that does not depend on how they were read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from knockon.models.inputs import Flags, Floats, Indices, Inputs, numbers

FEW_DAYS = 28
NAMING_DAYS = ("day_of_week", "record_count")  # among few days, these only say which day it is
LEFT_OUT = ("origin", "dest", "month_of_year")  # these are learned by heart; trailing measures stand in for them


def choose_inputs(rows: pa.Table, offered: Sequence[str]) -> Inputs:
    left_out = LEFT_OUT + (NAMING_DAYS if len(rows["flight_date"].unique()) < FEW_DAYS else ())
    return Inputs.fit(rows, [name for name in offered if name not in left_out], most_missing=0.97)


@dataclass(frozen=True)
class Examples:
    matrix: Floats  # half precision, which holds whole minutes exactly up to 34 hours
    delay_min: Floats  # NaN for a cancelled flight
    is_validation: Flags
    order: Indices

    @classmethod
    def read(cls, batches: Iterable[pa.Table], count: int, inputs: Inputs) -> "Examples":
        matrix, start, facts = np.empty((count, len(inputs.names)), np.float16), 0, []
        for rows in batches:
            matrix[start : start + rows.num_rows] = inputs.matrix(rows).clip(-60_000, 60_000)
            facts.append((numbers(rows, "dep_delay_min"), rows["is_validation"].to_numpy(), rows["luck"].to_numpy()))
            start += rows.num_rows
        delay, is_validation, luck = map(np.concatenate, zip(*facts, strict=True))
        return cls(matrix, delay, is_validation, np.argsort(luck))

    def rows(self, validation: bool | None = None, flown: bool = True) -> Indices:
        """In a fixed random order: those of the validation days, of the training days, or of both."""
        wanted = np.ones(len(self.order), bool) if validation is None else self.is_validation == validation
        return np.asarray(self.order[(wanted & ~(flown & np.isnan(self.delay_min)))[self.order]])

    def floats(self, rows: Indices) -> Floats:
        return self.matrix[rows].astype(np.float32)
