"""Training rows, held compactly."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from knockon.models.default.input_groups import InputGroups
from knockon.models.inputs import Flags, Floats, Indices, Inputs, numbers
from knockon.models.traits import Source, Theme, TraitsByInput

# A model would memorise these. Trailing measures tell it the same things, and work for a new airport or season too.
LEFT_OUT = ("origin", "dest", "month_of_year")
# With fewer days of data than this, these inputs only tell the model which day it is.
FEW_DAYS = 28
LEFT_OUT_WITH_FEW_DAYS = ("day_of_week", "record_count")
MOST_MISSING = 0.97


def choose_inputs(rows: pa.Table, traits: TraitsByInput) -> tuple[Inputs, Inputs]:
    """For the departure, and for the time en route, which has little to do with the aircraft's earlier legs."""
    left_out = LEFT_OUT + (LEFT_OUT_WITH_FEW_DAYS if len(rows["flight_date"].unique()) < FEW_DAYS else ())
    usable = {name: each for name, each in traits.items() if name not in left_out}
    departure = [name for name, each in usable.items() if each.theme is not Theme.EN_ROUTE]
    en_route = [name for name, each in usable.items() if Source.TAILS not in each.sources]
    # The rows are of flights on the gate, so they lack the inputs of a flight that has left.
    waiting = Inputs.fit(rows, [name for name in en_route if name in rows.column_names], MOST_MISSING)
    in_flight = [name for name in en_route if name not in rows.column_names]
    return Inputs.fit(rows, departure, MOST_MISSING), replace(waiting, numeric=[*waiting.numeric, *in_flight])


@dataclass(frozen=True)
class Examples:
    matrix: Floats  # in half precision, which holds whole minutes exactly up to 34 hours
    delay_min: Floats  # of the departure; NaN for a flight with no outcome
    lost_min: Floats  # between the gates
    is_cancelled: Flags
    is_validation: Flags
    order: Indices

    def rows(self, validation: bool | None = None) -> Indices:
        """The rows with an outcome, in a fixed random order: of the validation days, the training days, or both."""
        is_wanted = ~np.isnan(self.delay_min)
        if validation is not None:
            is_wanted &= self.is_validation == validation
        return np.asarray(self.order[is_wanted[self.order]])

    def floats(self, rows: Indices) -> Floats:
        return self.matrix[rows].astype(np.float32)


class ExampleCollector:
    def __init__(self, inputs: Inputs, groups: InputGroups) -> None:
        self.inputs, self.groups = inputs, groups
        self._matrix, self._count = np.empty((0, len(inputs.names)), np.float16), 0
        self._labels: list[tuple[np.ndarray, ...]] = []

    def add(self, rows: pa.Table, is_validation: Flags) -> None:
        start, self._count = self._count, self._count + rows.num_rows
        # This grows the array in place. Joining the pieces at the end would need twice the memory.
        self._matrix.resize((self._count, len(self.inputs.names)), refcheck=False)
        self._matrix[start:] = self.groups.blank_unknown_aircraft(self.inputs.matrix(rows), rows).clip(-60_000, 60_000)
        outcomes = numbers(rows, "delay_min"), numbers(rows, "lost_min"), rows["is_cancelled"].to_numpy()
        self._labels.append((*outcomes, is_validation, rows["draw"].to_numpy()))

    def examples(self) -> Examples:
        delay, lost, is_cancelled, is_validation, draw = map(np.concatenate, zip(*self._labels, strict=True))
        return Examples(self._matrix, delay, lost, is_cancelled, is_validation, np.argsort(draw))
