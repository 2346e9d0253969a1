"""From a matrix of inputs, with NaN for what is unknown, to what the network reads."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from knockon.models.default.input_groups import InputGroups
from knockon.models.inputs import Floats, Indices, Inputs, compress
from knockon.models.traits import Source

FORCED_DELAY_INPUT = "ready_delay_min"
# The centre and the width, in minutes, of the range in which an input matters most. Other inputs use their median and
# their interquartile range.
SCALES = {"turn_slack_min": (35, 15), "prev1_gap_min": (35, 15), "horizon_min": (0, 15)}
# These inputs also get a piecewise linear encoding, with a ramp between each two knots.
RAMP_KNOTS = {
    FORCED_DELAY_INPUT: (-60, -30, -15, 0, 15, 30, 60, 120),
    "prev1_gap_min": (30, 45, 60, 90, 180, 400, 800),
    "horizon_min": (-15, -7, 0, 7),
    "dep_hour": (6, 9, 13, 17, 21, 24),
}
ONE_HOT_NUMBERS = ("day_of_week",)
# The share of training rows that lose each kind of input, so that a forecast can do without it.
OUTAGES = {Source.HISTORY: 0.08, Source.WEATHER: 0.08, Source.TAILS: 0.04}
# The TAFs share the weather's draw, because one failed download loses both. Half of the rows without reports lose them.
TAF_OUTAGE_DRAWS = (0.04, 0.16)


def simulate_outages(matrix: Floats, groups: InputGroups, rng: np.random.Generator) -> Floats:
    return apply_outages(matrix, groups, draw_outages(len(matrix), rng))


def draw_outages(rows: int, rng: np.random.Generator) -> dict[Source, Indices]:
    """By source, the rows that lose it."""
    draws, (low, high) = {source: rng.random(rows) for source in OUTAGES}, TAF_OUTAGE_DRAWS
    outages = {source: np.flatnonzero(draws[source] < share) for source, share in OUTAGES.items()}
    return outages | {Source.TAFS: np.flatnonzero((draws[Source.WEATHER] >= low) & (draws[Source.WEATHER] < high))}


def apply_outages(matrix: Floats, groups: InputGroups, outages: dict[Source, Indices]) -> Floats:
    """Blank each source's inputs in its rows, in place."""
    for source, rows in outages.items():
        matrix[np.ix_(rows, np.flatnonzero(groups.made_from(source)))] = np.nan
    return matrix


def _signed_log(values: Floats) -> Floats:
    return np.asarray(np.copysign(np.log(1 + abs(values)), values))


@dataclass(frozen=True)
class Encoder:
    """Its columns are, in order: the numbers on a signed log scale, flags for missing values, one-hots, and ramps."""

    numeric: list[list[float]]  # each: input, centre, width, then the mean and spread of the scaled values
    flagged: list[int]  # the inputs that get a flag for a missing value
    steps: list[list[float]]  # each: input, and the values between which it rises from 0 to 1
    levels: list[list[int]]  # each: input, and the value that a one-hot column stands for

    @classmethod
    def fit(cls, matrix: Floats, inputs: Inputs) -> "Encoder":
        encoder, patterns = cls([], [], [], []), [np.zeros(len(matrix), bool)]
        for index, name in enumerate(inputs.names):
            is_missing = np.isnan(matrix[:, index])
            values = matrix[~is_missing, index]
            if name in inputs.categories or name in ONE_HOT_NUMBERS:
                encoder.levels.extend([index, int(level)] for level in np.unique(values))
            elif len(values):
                low, middle, high = np.percentile(values, [25, 50, 75])
                usual = (0, 15) if name.endswith("delay_min") else (middle, (high - low) or values.std() or 1)
                centre, width = SCALES.get(name, usual)
                scaled = _signed_log((values - centre) / width)
                encoder.numeric.append([index, *map(float, (centre, width, scaled.mean(), scaled.std() + 0.01))])
                # Inputs that are missing in nearly the same rows share one flag.
                if all((is_missing != other).mean() > 0.02 for other in patterns):
                    patterns.append(is_missing)
                    encoder.flagged.append(index)
                knots = RAMP_KNOTS.get(name, ())
                encoder.steps.extend([index, low, high] for low, high in pairwise(knots))
        return encoder

    @cached_property
    def sources(self) -> np.ndarray:
        """The input behind each column."""
        numeric, levels, steps = ([int(each[0]) for each in part] for part in (self.numeric, self.levels, self.steps))
        return np.array([*numeric, *self.flagged, *levels, *steps])

    def encode(self, matrix: Floats) -> Floats:
        columns = matrix.T[self.sources].astype(np.float32, copy=False)
        numeric, flags, levels, steps = np.split(
            columns, np.cumsum([len(self.numeric), len(self.flagged), len(self.levels)])
        )
        centre, width, mean, spread = _parameters(self.numeric, 5)
        numeric[:] = ((_signed_log((numeric - centre) / width) - mean) / spread).clip(-5, 5)
        flags[:] = np.isnan(flags)
        levels[:] = levels == _parameters(self.levels, 2)[0]
        low, high = _parameters(self.steps, 3)
        steps[:] = ((steps - low) / (high - low)).clip(0, 1) * 2 - 1
        np.copyto(columns, 0, where=np.isnan(columns))
        return np.asarray(columns.T)


def _parameters(entries: list[list[float]] | list[list[int]], size: int) -> Floats:
    return np.array(entries, np.float32).reshape(-1, size).T[1:, :, None]


def forced_delay(matrix: Floats, inputs: Inputs, shift: Floats) -> Floats:
    """The delay that a late aircraft forces on the flight, among the shifted bins and on the scale of `compress`."""
    return compress(np.fmax(inputs.column(matrix, FORCED_DELAY_INPUT) - shift, 0))
