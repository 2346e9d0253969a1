"""Which feature columns a model reads, and how it encodes them. Fitted on training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

FOLDS = 5
MOST_MISSING = 0.5

Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer]


def numbers(rows: pa.Table, name: str) -> NDArray[np.float32]:
    """A column as floats, with NaN for null."""
    return np.asarray(pc.cast(rows[name], pa.float32(), safe=False).to_numpy(), dtype=np.float32)


def compress(minutes: Floats) -> Floats:
    """Nearly linear up to half an hour and logarithmic beyond, so that a very long delay does not dwarf the rest."""
    return np.asarray(np.arcsinh(minutes / 30))


def folds_of(rows: pa.Table) -> Indices:
    """An aircraft's day stays in one fold: its horizons share a label, and its legs are each other's inputs."""
    return np.asarray(rows["aircraft_day"].to_numpy() % FOLDS, dtype=np.int64)


@dataclass(frozen=True)
class Inputs:
    numeric: list[str]
    categories: dict[str, list[str]]
    dropped: list[str]

    @classmethod
    def fit(cls, rows: pa.Table, candidates: Sequence[str], most_missing: float = MOST_MISSING) -> "Inputs":
        dropped = [name for name in candidates if _missing_share(rows, name) > most_missing]
        kept = [name for name in candidates if name not in dropped]
        texts = [name for name in kept if pa.types.is_string(rows[name].type)]
        categories = {name: sorted(pc.unique(rows[name]).drop_null().to_pylist()) for name in texts}
        return cls([name for name in kept if name not in texts], categories, dropped)

    @property
    def names(self) -> list[str]:
        return [*self.categories, *self.numeric]

    def column(self, matrix: Floats, name: str) -> Floats:
        """One input's values in the matrix, or NaN if the model does not read it."""
        return matrix[:, self.names.index(name)] if name in self.names else np.full(len(matrix), np.nan, np.float32)

    def matrix(self, rows: pa.Table) -> NDArray[np.float32]:
        """Category codes, then numbers. Missing values and categories that training never saw are NaN."""
        matrix = np.empty((rows.num_rows, len(self.names)), np.float32, order="F")
        for index, name in enumerate(self.names):
            if name in self.categories:
                matrix[:, index] = pc.index_in(rows[name], pa.array(self.categories[name], pa.string())).to_numpy()
            else:
                matrix[:, index] = numbers(rows, name)
        return matrix


def _missing_share(rows: pa.Table, name: str) -> float:
    """This is measured at the shortest horizon, because an earlier leg's delay is always unknown a day ahead.

    A blank gust or ceiling means that there was none, so those count as missing only along with their report.
    """
    end, _, measure = name.partition("_")
    if measure in ("wind_gust_ms", "ceiling_m") and rows[name].null_count < rows.num_rows:
        name = f"{end}_weather_age_min"
    nearest = rows[name].filter(pc.equal(rows["horizon_min"], pc.min(rows["horizon_min"])))
    return float(nearest.null_count / len(nearest))
