"""Section 3.1.3, step 2: James-Stein encoding and min-max scaling, fitted on training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knockon.models.inputs import FOLDS, Floats, Indices, Inputs, compress, folds_of, numbers
from knockon.models.target import delay_of
from knockon.rules import DELAY_CAP_MIN

# Table 1: what the schedule fixes is static, and the rest is dynamic.
STATIC = (
    "carrier",
    "origin",
    "dest",
    "tail",
    "origin_size_class",
    "dest_size_class",
    "dep_hour",
    "arr_hour",
    "day_of_week",
    "sched_block_min",
    "distance_km",
    "leg_number",
    "is_inbound_elsewhere",
    "inbound_block_min",
    "origin_density",
)
LEFT_OUT = ("month_of_year",)  # with under a year of training, every scored month lies outside its fitted range


def james_stein(codes: Indices, target: Floats, categories: int) -> Floats:
    """Each category's mean, shrunk towards the overall mean by B = (s²/n) / (s²/n + τ²). The overall mean follows.

    s² is the variance within categories and τ² that of their true means, by the method of moments.
    """
    overall, counts = target.mean(), np.bincount(codes, minlength=categories)
    seen = counts > 0
    means = np.where(seen, np.bincount(codes, target, categories) / np.maximum(counts, 1), overall)
    within = ((target - means[codes]) ** 2).sum() / max(len(target) - int(seen.sum()), 1)
    between = max(((counts * (means - overall) ** 2).sum() - (seen.sum() - 1) * within) / len(target), 0)
    noise = within / np.maximum(counts, 1)
    shrinkage = noise / np.maximum(noise + between, 1e-12)
    return np.asarray(np.append(means + shrinkage * (overall - means), overall))


@dataclass(frozen=True)
class Encoder:
    static: list[str]
    dynamic: list[str]
    dropped: list[str]
    categories: dict[str, list[str]]
    encodings: dict[str, list[list[float]]]  # one for each fold, fitted without that fold, then one fitted on all
    ranges: dict[str, list[float]]  # lowest, typical and highest
    delay_range: list[float]
    extra: dict[str, dict[str, list[list[float]]]] = field(default_factory=dict)  # by group, as in extra_inputs.py

    @classmethod
    def fit(cls, rows: pa.Table, candidates: Sequence[str]) -> "Encoder":
        inputs = Inputs.fit(rows, [name for name in (*candidates, "tail") if name not in LEFT_OUT])
        delay, folds = delay_of(rows), folds_of(rows)
        target = np.minimum(delay, DELAY_CAP_MIN).astype(float)
        # A flight's horizons are one observation of its airport or aircraft, not five.
        is_first = np.zeros(len(delay), bool)
        is_first[np.unique(rows["flight_id"].to_numpy(), return_index=True)[1]] = True
        encodings = {}
        for name, known in inputs.categories.items():
            codes = _codes(rows, name, known)
            usable = (codes < len(known)) & (is_first | (name not in STATIC))
            chosen = [usable & (folds != fold) for fold in range(FOLDS + 1)]
            fits = [part if part.any() else usable for part in chosen]
            encodings[name] = [james_stein(codes[part], target[part], len(known)).tolist() for part in fits]
        static, dynamic = ([name for name in inputs.names if (name in STATIC) == side] for side in (True, False))
        delay_range = [float(delay.min()), float(delay.mean()), float(delay.max())]
        encoder = cls(static, dynamic, inputs.dropped, inputs.categories, encodings, {}, delay_range)
        for name in inputs.names:
            encoder.ranges[name] = np.nanpercentile(encoder._unscaled(rows, name, folds), [0, 50, 100]).tolist()
        return encoder

    def scaled(self, rows: pa.Table, names: Sequence[str], folds: Indices) -> NDArray[np.float16]:
        """Values in [0, 1]; a missing one gets the training median. Give FOLDS for a row that was not fitted on."""
        matrix = np.empty((len(names), rows.num_rows), np.float16)
        for index, name in enumerate(names):
            lowest, typical, highest = self.ranges[name]
            values = self._unscaled(rows, name, folds)
            values = np.where(np.isnan(values), np.float32(typical), values)
            matrix[index] = np.clip((values - lowest) / (highest - lowest), 0, 1) if highest > lowest else 0
        return matrix.T

    def _unscaled(self, rows: pa.Table, name: str, folds: Indices) -> Floats:
        if name in self.categories:
            return np.asarray(
                np.array(self.encodings[name], np.float32)[folds, _codes(rows, name, self.categories[name])]
            )
        values = numbers(rows, name)
        return compress(values) if name.endswith("_min") else np.log1p(values) if name.endswith("_count") else values


def _codes(rows: pa.Table, name: str, known: list[str]) -> Indices:
    return np.asarray(pc.index_in(rows[name], pa.array(known, pa.string())).fill_null(len(known)).to_numpy())
