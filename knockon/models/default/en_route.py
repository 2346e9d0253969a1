"""The arrival delay is the departure delay plus the time lost between the gates.

A network of its own gives that time as a mixture of logistic distributions, for a departure that is on time, a little
behind, or late. The arrival's distribution is the sum of the two, so it follows whatever moves the departure's.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.models.calibration import sigmoid
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.network import CHUNK_ROWS, chunks, hidden_states
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.inputs import Floats, Indices, Inputs, numbers
from knockon.models.target import ARRIVAL
from knockon.rules import LATE_MIN

DEPARTURE_CLASS_ENDS_MIN = (0, LATE_MIN)
CLASSES = len(DEPARTURE_CLASS_ENDS_MIN) + 1
# Where training starts: each component's log weight, its centre, and its log scale. The third is the long tail.
START = np.array([[1, 0.5, -1.5], [-3, 3, 18], np.log([3, 5, 12])], np.float32)
OUTPUT_UNITS = np.array([[1], [6], [0.5]], np.float32)
CLASS_WEIGHT = 0.3  # the classes differ little, so they share most of what is learned
OUTPUTS = (1 + CLASSES) * START.size
CENTRES = ("takeoff_lost_min", "route_lost_min")  # the network adds to the first of these that is known

LOST_EDGES = 0.5 + np.array([-80, -60, *range(-48, 41, 4), 48, 60, 75, 95, 120, 160, 240], np.float32)
ARRIVAL_BINS = Bins(
    ARRIVAL,
    (
        *(-110, -75, -60, -52, *range(-46, 39, 4), *range(44, 57, 6), *range(68, 101, 8), *range(110, 241, 10)),
        *(*range(260, 361, 20), *range(400, 721, 80), 900, 1200, 1440),
    ),
)


def mixture_parameters(outputs: Any, start: Any, units: Any) -> Any:
    """[..., classes, 3, components], laid out as START is. This runs on torch in training, and on NumPy afterwards."""
    blocks = outputs.reshape(*outputs.shape[:-1], 1 + CLASSES, *START.shape)
    return start + units * (blocks[..., :1, :, :] + CLASS_WEIGHT * blocks[..., 1:, :, :])


def class_of(dep_delay_min: Floats) -> Indices:
    return np.searchsorted(DEPARTURE_CLASS_ENDS_MIN, dep_delay_min)


def centre_of(matrix: Floats, inputs: Inputs) -> Floats:
    centre = np.zeros(len(matrix), np.float32)
    for name in reversed(CENTRES):
        values = inputs.column(matrix, name)
        centre = np.where(np.isnan(values), centre, values)
    return centre


def least_lost(since_off_block_min: Floats, sched_block_min: Floats) -> Floats:
    """A flight that is still under way has lost at least this much."""
    return np.asarray(np.fmax(since_off_block_min - sched_block_min + 0.5, ARRIVAL_BINS.edges[0]), np.float32)


@dataclass(frozen=True)
class EnRouteModel:
    network: StoredNetwork

    def mean_lost(self, rows: pa.Table, dep_delay_min: Floats) -> Floats:
        """The mean time lost, with each outcome held to the range of lost_en_route() in SQL."""
        classes = class_of(dep_delay_min)
        parameters = self._parameters(rows)[np.arange(len(classes)), classes]
        return np.asarray(-40 + 4 * _survival(parameters, np.arange(-38, 60, 4, dtype=np.float32)).sum(axis=-1))

    def arrival(self, rows: pa.Table, departure: Distribution, offset_min: Floats) -> Distribution:
        """For flights that are still on the gate."""
        lost = -np.diff(
            _survival(self._parameters(rows), LOST_EDGES[1:-1]), prepend=np.float32(1), append=np.float32(0)
        )
        classes, sums = class_of(departure.bins.middles), _sums_beyond(departure.bins)
        survival = np.empty((len(ARRIVAL_BINS.edges), rows.num_rows), np.float32)
        for start in range(0, rows.num_rows, CHUNK_ROWS):
            part = slice(start, start + CHUNK_ROWS)
            pairs = lost[part][:, classes] * departure.mass[:, part].T[:, :, None]
            survival[:, part] = (pairs.reshape(len(pairs), -1) @ sums).T
        floor = np.full(rows.num_rows, ARRIVAL_BINS.edges[0], np.float32)
        return Distribution(
            ARRIVAL_BINS, np.minimum.accumulate(survival / survival[0]), floor, departure.shift + offset_min
        )

    def arrival_under_way(self, rows: pa.Table) -> Distribution:
        """For flights that have left, and have not arrived by their cutoffs."""
        left = numbers(rows, "left_delay_min")
        floor = least_lost(numbers(rows, "since_off_block_min"), numbers(rows, "sched_block_min"))
        parameters = self._parameters(rows)[np.arange(len(left)), class_of(left)].astype(float)
        survival = _survival(parameters, np.maximum(ARRIVAL_BINS.edges, floor[:, None])).T
        survival[-1] = 0
        return Distribution(ARRIVAL_BINS, np.asarray(survival / survival[0], np.float32), floor, left)

    def _parameters(self, rows: pa.Table) -> Floats:
        network = self.network
        matrix = network.matrix(rows)
        outputs = [hidden_states(network.layers, network.encoder.encode(part))[-1] for part in chunks(matrix)]
        parameters = mixture_parameters(np.concatenate(outputs, axis=1).mean(axis=0), START, OUTPUT_UNITS)
        parameters[:, :, 1] += centre_of(matrix, network.inputs)[:, None, None]
        return np.asarray(parameters)


def _survival(parameters: Floats, minutes: Floats) -> Floats:
    """[..., minutes]: the chance of losing more than each."""
    log_weight, centre, log_scale = (parameters[..., index, :, None] for index in range(3))
    weight = np.exp(log_weight - log_weight.max(axis=-2, keepdims=True))
    beyond = sigmoid((centre - minutes[..., None, :]) * np.exp(-log_scale))
    return np.asarray((weight / weight.sum(axis=-2, keepdims=True) * beyond).sum(axis=-2))


@cache
def _sums_beyond(departure_bins: Bins) -> Floats:
    """[departure bins x bins of time lost, arrival edges]: the chance that a minute from each adds up to more."""
    edges, lost_edges = departure_bins.edges.astype(float), LOST_EDGES.astype(float)
    dep_width, lost_width = np.diff(edges)[:, None, None], np.diff(lost_edges)[:, None]
    # How many values the sum can take at or below each edge, counted from the least that the two bins can give.
    room = ARRIVAL_BINS.edges - edges[:-1, None, None] - lost_edges[:-1, None] - 0.5

    def triangle(side: Floats) -> Floats:
        return np.asarray(side.clip(min=0) * (side + 1) / 2)

    pairs = (
        triangle(room)
        - triangle(room - dep_width)
        - triangle(room - lost_width)
        + triangle(room - dep_width - lost_width)
    )
    return np.asarray(1 - pairs / (dep_width * lost_width), np.float32).reshape(-1, len(ARRIVAL_BINS.edges))
