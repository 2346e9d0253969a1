"""From a matrix of inputs, with NaN for what is unknown, to what the network reads."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from knockon.models.default.themes import FROM_TAILS, HISTORY, ROTATION, WEATHER, matching
from knockon.models.inputs import Floats, Inputs

ANCHOR = "ready_delay_min"
# Where a minute matters most to an input, and over how many minutes. Others get their median and their spread.
FOCUS = {"turn_slack_min": (35, 15), "prev1_gap_min": (35, 15), "horizon_min": (0, 15)}
RAMPS = {
    ANCHOR: (-60, -30, -15, 0, 15, 30, 60, 120),
    "prev1_gap_min": (30, 45, 60, 90, 180, 400, 800),
    "dep_hour": (6, 9, 13, 17, 21, 24),
}
CYCLES = ("day_of_week",)
# The share of training rows that lose each kind of input, so that a forecast can do without it.
OUTAGES = {HISTORY: 0.08, WEATHER: 0.08, f"{ROTATION}|{FROM_TAILS}": 0.02}


def with_outages(matrix: Floats, inputs: Inputs, rng: np.random.Generator) -> Floats:
    """Changes the matrix in place."""
    for pattern, share in OUTAGES.items():
        rows = np.flatnonzero(rng.random(len(matrix)) < share)
        matrix[np.ix_(rows, np.flatnonzero(matching(pattern, inputs.names)))] = np.nan
    return matrix


def _squash(values: Floats) -> Floats:
    return np.asarray(np.copysign(np.log(1 + abs(values)), values))


@dataclass(frozen=True)
class Encoder:
    """Columns, in order: the numbers squashed and standardised, flags for the missing, one-hots, and ramps."""

    numeric: list[list[float]]  # each: input, centre, width, then the mean and spread of the squashed values
    flagged: list[int]
    steps: list[list[float]]  # each: input, and the values between which it rises from 0 to 1
    levels: list[list[int]]  # each: input and value

    @classmethod
    def fit(cls, matrix: Floats, inputs: Inputs) -> "Encoder":
        encoder, patterns = cls([], [], [], []), [np.zeros(len(matrix), bool)]
        for index, name in enumerate(inputs.names):
            is_missing = np.isnan(matrix[:, index])
            values = matrix[~is_missing, index]
            if name in inputs.categories or name in CYCLES:
                encoder.levels.extend([index, int(level)] for level in np.unique(values))
            elif len(values):
                low, middle, high = np.percentile(values, [25, 50, 75])
                usual = (0, 15) if name.endswith("delay_min") else (middle, (high - low) or values.std() or 1)
                centre, width = FOCUS.get(name, usual)
                squashed = _squash((values - centre) / width)
                encoder.numeric.append([index, *map(float, (centre, width, squashed.mean(), squashed.std() + 0.01))])
                if all((is_missing != other).mean() > 0.02 for other in patterns):
                    patterns.append(is_missing)
                    encoder.flagged.append(index)
                knots = RAMPS.get(name, ())
                encoder.steps.extend([index, low, high] for low, high in pairwise(knots))
        return encoder

    @cached_property
    def sources(self) -> np.ndarray:
        """The input behind each column."""
        firsts = ([int(entry[0]) for entry in entries] for entries in (self.numeric, self.levels, self.steps))
        numeric, levels, steps = firsts
        return np.array([*numeric, *self.flagged, *levels, *steps])

    def encode(self, matrix: Floats) -> Floats:
        columns = matrix.T[self.sources].astype(np.float32, copy=False)
        numeric, flags, levels, steps = np.split(
            columns, np.cumsum([len(self.numeric), len(self.flagged), len(self.levels)])
        )
        centre, width, mean, spread = _parameters(self.numeric, 5)
        numeric[:] = ((_squash((numeric - centre) / width) - mean) / spread).clip(-5, 5)
        flags[:] = np.isnan(flags)
        levels[:] = levels == _parameters(self.levels, 2)[0]
        low, high = _parameters(self.steps, 3)
        steps[:] = ((steps - low) / (high - low)).clip(0, 1) * 2 - 1
        np.copyto(columns, 0, where=np.isnan(columns))
        return np.asarray(columns.T)


def _parameters(entries: list[list[float]] | list[list[int]], size: int) -> Floats:
    return np.array(entries, np.float32).reshape(-1, size).T[1:, :, None]


def anchor(matrix: Floats, inputs: Inputs) -> Floats:
    """The delay that the aircraft forces, around which the network places the flight's own."""
    if ANCHOR not in inputs.names:
        return np.zeros(len(matrix), np.float32)
    return np.asarray(np.fmax(matrix[:, inputs.names.index(ANCHOR)], 0), np.float32)
