"""What each of the two networks is trained to do. This imports torch."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from knockon.models.default import en_route
from knockon.models.default.distribution import Bins
from knockon.models.default.encoding import forced_delay
from knockon.models.default.examples import Examples
from knockon.models.default.network import EXTRA_OUTPUTS, heads
from knockon.models.inputs import Floats, Indices, Inputs, compress

# Each shape is a number of networks and their two widths.
Shape = tuple[int, int, int]


class Objective(Protocol):
    name: str
    outputs: int
    narrow: Shape  # for few rows: the mean of several networks is steadier
    wide: Shape
    many_rows: int  # from which the wide shape is used
    share_of_samples: float  # of the limit in the settings

    def constants(self) -> list[Floats]: ...

    def labels(self, examples: Examples, rows: Indices, matrix: Floats, inputs: Inputs) -> list[np.ndarray]: ...

    def loss(self, outputs: Tensor, labels: list[Tensor], constants: list[Tensor]) -> Tensor: ...


class DepartureObjective:
    """The negative log likelihood of being late or punctual, and of the bin within that side."""

    name = "departures"
    narrow, wide = (3, 192, 96), (1, 384, 192)
    many_rows, share_of_samples = 3_000_000, 1.0

    def __init__(self, bins: Bins) -> None:
        self.bins, self.outputs = bins, EXTRA_OUTPUTS + len(bins.middles)

    def constants(self) -> list[Floats]:
        return [compress(self.bins.middles), self.bins.edges[1:], np.diff(self.bins.edges)]

    def labels(self, examples: Examples, rows: Indices, matrix: Floats, inputs: Inputs) -> list[np.ndarray]:
        horizon = inputs.column(matrix, "horizon_min")
        shift = self.bins.shift_for(horizon)
        true_bins = self.bins.index_of(examples.delay_min[rows] - shift)
        return [forced_delay(matrix, inputs, shift), self.bins.floor_for(horizon), true_bins]

    def loss(self, outputs: Tensor, labels: list[Tensor], constants: list[Tensor]) -> Tensor:
        (forced, floor, true_bins), (middles, ends, widths) = labels, constants
        late_logit, bin_logits = heads(outputs, forced, middles)
        bin_logits = bin_logits + ((ends - floor[:, None]) / widths).clamp(1e-9, 1).log()
        is_late, true_bins = (
            (true_bins >= self.bins.punctual_count).expand_as(late_logit),
            true_bins.expand_as(late_logit),
        )
        sides = [side.log_softmax(-1) for side in bin_logits.tensor_split([self.bins.punctual_count], dim=-1)]
        within_side = torch.cat(sides, dim=-1).gather(-1, true_bins[..., None]).mean()
        return functional.binary_cross_entropy_with_logits(late_logit, is_late.float()) - within_side


class EnRouteObjective:
    """The negative log likelihood of the time lost, given the departure's class and that it had not yet arrived."""

    name = "arrivals"
    outputs = en_route.OUTPUTS
    narrow, wide = (3, 96, 48), (1, 192, 96)
    many_rows, share_of_samples = 1_000_000, 0.4

    def constants(self) -> list[Floats]:
        return [en_route.START, en_route.OUTPUT_UNITS]

    def labels(self, examples: Examples, rows: Indices, matrix: Floats, inputs: Inputs) -> list[np.ndarray]:
        centre = en_route.centre_of(matrix, inputs)
        least = en_route.least_lost(
            *(inputs.column(matrix, name) for name in ("since_off_block_min", "sched_block_min"))
        )
        lost = examples.lost_min[rows].clip(en_route.LOST_EDGES[0], en_route.LOST_EDGES[-1])
        in_class = np.eye(en_route.CLASSES, dtype=np.float32)[en_route.class_of(examples.delay_min[rows])]
        return [lost - centre, least - centre, in_class]

    def loss(self, outputs: Tensor, labels: list[Tensor], constants: list[Tensor]) -> Tensor:
        lost, least, in_class = labels
        parameters = (en_route.mixture_parameters(outputs, *constants) * in_class[:, :, None, None]).sum(-3)
        # With the components first, the sums over them run along contiguous rows.
        log_weight, centre, log_scale = parameters.permute(2, 3, 0, 1).contiguous()
        sharpness = (-log_scale).exp()
        distance = (lost - centre) * sharpness
        log_density = -distance - 2 * functional.softplus(-distance) - log_scale
        log_possible = -functional.softplus((least - centre) * sharpness)
        return torch.mean((log_weight + log_possible).logsumexp(0) - (log_weight + log_density).logsumexp(0))
