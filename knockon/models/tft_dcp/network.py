"""The whole model: the paper's figure 1, from a batch to a forecast."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from knockon.models.tft_dcp.blocks import (
    ChainPropagation,
    ChannelAttentionFusion,
    GatedResidualNetwork,
    HistoricalRetrieval,
    TemporalConvolutionalNetwork,
)
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.extra_inputs import ExtraInputs
from knockon.models.tft_dcp.panel import OUTCOMES, Batch
from knockon.models.tft_dcp.retrieval import Found
from knockon.rules import EXTREME_MIN, LATE_MIN

UNIT_MIN = 30
Search = Callable[[Tensor, Tensor], Found]  # vectors and their cutoffs in, the nearest past cases out


class Forecast(NamedTuple):
    mean_min: Tensor
    median_min: Tensor
    late_logit: Tensor


@dataclass(frozen=True)
class Modules:
    """The columns of the paper's table 4. The dynamic embedding is always there."""

    retrieval: bool = True
    fusion: bool = True
    chain: bool = True


class Network(nn.Module):
    """What TFT-DCP and its baselines share, so that they differ only in how they read a batch."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.static_size, self.step_size = len(encoder.static), len(encoder.dynamic) + OUTCOMES
        self.lowest, self.typical, self.highest = encoder.delay_range

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def centred(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Inputs lie in [0, 1]; gradient descent is far quicker with them spread around zero."""
        return 4 * batch.static - 2, 4 * batch.steps - 2

    def forecast(self, outputs: Tensor) -> Forecast:
        mean, median, logit = outputs.float().unbind(dim=-1)
        # The last ReLU acts on the min-max scaled delay, so an early departure stays reachable.
        span = self.highest - self.lowest
        scaled = functional.relu((self.typical - self.lowest + UNIT_MIN * mean) / span)
        return Forecast(self.lowest + span * scaled, UNIT_MIN * torch.sinh(median.clamp(-3, 7) / 2), logit - 1.5)


def loss_of(forecast: Forecast, delay_min: Tensor, is_late: Tensor) -> Tensor:
    """The paper's squared error for the mean, with absolute error for the median and log loss for the chance."""
    squared = ((forecast.mean_min - delay_min) / UNIT_MIN).square().mean()
    # Compressing both sides leaves the median where it is, and keeps one long delay from dominating a batch's gradient.
    absolute = (torch.asinh(forecast.median_min / UNIT_MIN) - torch.asinh(delay_min / UNIT_MIN)).abs().mean()
    late = functional.binary_cross_entropy_with_logits(forecast.late_logit, is_late.float())
    return 0.05 * squared + 2 * absolute + late


def mean_outcomes(found: Found) -> Tensor:
    """Of the retrieved cases: their compressed delay, and the shares of them that were late, and extremely so."""
    delay = found.delay_min
    outcomes = torch.stack([torch.asinh(delay / UNIT_MIN), delay > LATE_MIN, delay > EXTREME_MIN], dim=-1)
    weights = found.is_found / found.is_found.sum(dim=1, keepdim=True).clamp(min=1)
    return (outcomes * weights[..., None]).sum(dim=1)


def prediction_head(inputs: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, hidden), nn.ELU(), nn.Linear(hidden, 3))


class TftDcp(Network):
    def __init__(self, encoder: Encoder, config: TftDcpConfig, modules: Modules | None = None) -> None:
        super().__init__(encoder)
        size, channels, modules = config.hidden_size, config.tcn_channels, modules or Modules()
        self.embed_static, self.embed_flight = nn.Linear(self.static_size, size), nn.Linear(self.step_size, size)
        self.static_grn = GatedResidualNetwork(size, config.dropout)
        self.flight_grn = GatedResidualNetwork(size, config.dropout, has_context=True)
        self.embed_earlier, self.narrow = nn.Linear(self.step_size, channels), nn.Linear(size, channels)
        self.tcn, self.widen = TemporalConvolutionalNetwork(channels, config.sequence_length), nn.Linear(channels, size)
        self.chain = ChainPropagation() if modules.chain else None
        self.embed_chain = nn.Linear(1, size, bias=False) if modules.chain else None
        self.retrieval = HistoricalRetrieval(config.alpha) if modules.retrieval else None
        self.fusion = ChannelAttentionFusion(2 * size, config.reduction_ratio) if modules.fusion else None
        self.head = prediction_head(2 * size, size)
        groups = [group for group, knots in encoder.extra.items() if knots and getattr(config, group)]
        self.extra = nn.ModuleList(ExtraInputs(encoder.extra, group, size, config.dropout) for group in groups)
        self.embed_outcomes = nn.Linear(3, size, bias=False) if modules.retrieval and config.case_outcomes else None

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Section 3.2.1: h_static, h_current and h_global."""
        static, steps = self.centred(batch)
        h_static = self.static_grn(self.embed_static(static))
        flight = self.embed_flight(steps[:, -1])
        for embed in self.extra:
            flight = flight + embed(batch.extra)
        if self.chain is not None and self.embed_chain is not None:
            y_prop = self.chain(batch.leg_delay_min, batch.leg_gap_hours, batch.is_leg)
            flight = flight + self.embed_chain(torch.asinh(y_prop / UNIT_MIN)[:, None])
        flight = self.flight_grn(flight, h_static)
        # The sequence runs in fewer channels than the vectors have, so the flight's own inputs also bypass it.
        sequence = torch.cat([self.embed_earlier(steps[:, :-1]), self.narrow(flight)[:, None]], dim=1)
        last, pooled = self.tcn(sequence, batch.is_step)
        return h_static, flight + self.widen(last), self.widen(pooled)

    def decode(self, h_static: Tensor, h_current: Tensor, h_global: Tensor, found: Found | None) -> Forecast:
        """Sections 3.2.2 and 3.2.3."""
        h_f = h_current
        if self.retrieval is not None and found is not None:
            h_f = self.retrieval(h_current, found.vectors, found.is_found)
            if self.embed_outcomes is not None:
                h_f = h_f + self.embed_outcomes(mean_outcomes(found))
        sources = [torch.cat([h_static, h], dim=-1) for h in (h_global, h_f, h_current)]
        h_fused = sum(sources) / 3 if self.fusion is None else self.fusion(*sources)
        return self.forecast(self.head(h_fused + sources[-1]))

    def forward(self, batch: Batch, search: Search | None = None) -> Forecast:
        h_static, h_current, h_global = self.encode(batch)
        return self.decode(h_static, h_current, h_global, search(h_current.detach(), batch.cutoff) if search else None)
