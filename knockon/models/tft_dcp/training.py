"""One training loop for every device and for every network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from knockon.models.tft_dcp.checkpoint import Progress, load_checkpoint, save_checkpoint
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.network import Forecast, Network, TftDcp, loss_of
from knockon.models.tft_dcp.panel import Panel
from knockon.models.tft_dcp.retrieval import ExactSearch
from knockon.rules import EXTREME_MIN

TRAINING_CASES = 1024  # the size of the retrieval database during training
REFRESH_STEPS = 100  # how often those cases are encoded again, since the encoder keeps changing
LEAST_CHECKS = 12
SCORING_BATCH = 2048

Rows = tuple[Tensor, Tensor]  # flights, and the horizon of each


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    return torch.device(name)


@dataclass(frozen=True)
class StepOptions:
    """How a step is run. None of it changes the model, which loads on any device."""

    batch_size: int
    is_bf16: bool = False
    is_compiled: bool = False

    @classmethod
    def for_device(cls, device: torch.device, config: TftDcpConfig, flights: int) -> "StepOptions":
        # A large batch pays only where it leaves an epoch enough steps.
        if device.type == "cuda" and flights >= 250 * config.gpu_batch_size:
            return cls(config.gpu_batch_size, torch.cuda.is_bf16_supported(including_emulation=False), True)
        return cls(config.batch_size)


def draw_rows(panel: Panel, flights: Tensor, generator: torch.Generator) -> Rows:
    """The flights in random order, each at one horizon at which it was still on the gate."""
    flights = flights[torch.randperm(len(flights), generator=generator).to(flights.device)]
    noise = torch.rand(len(flights), len(panel.horizons_min), generator=generator).to(flights.device)
    return flights, (noise + panel.is_waiting[flights]).argmax(dim=1)


def batches_of(rows: Rows, size: int) -> Iterator[Rows]:
    return zip(rows[0].split(size), rows[1].split(size), strict=True)


@torch.no_grad()
def embed(network: TftDcp, panel: Panel, rows: Rows, length: int) -> Tensor:
    network.eval()
    return torch.cat([network.encode(panel.batch(*part, length))[1] for part in batches_of(rows, SCORING_BATCH)])


@dataclass
class Trainer:
    network: Network
    panel: Panel
    flights: Tensor  # those to learn from
    config: TftDcpConfig
    options: StepOptions
    samples: int
    search: ExactSearch | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        config, device = self.config, self.flights.device
        self.network.to(device)
        self.batch_size = min(self.options.batch_size, len(self.flights))
        self.steps_per_epoch = len(self.flights) // self.batch_size
        self.steps = max(1, self.samples // self.batch_size)
        # Only matrices get weight decay. It would pull β towards zero, where all earlier legs count the same.
        weights = [[p for p in self.network.parameters() if (p.ndim > 1) == decays] for decays in (True, False)]
        groups: list[dict[str, Any]] = [{"params": weights[0]}, {"params": weights[1], "weight_decay": 0.0}]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=config.weight_decay, fused=True)
        self.peak_rate = config.learning_rate * math.sqrt(max(1, self.batch_size / config.batch_size))
        if isinstance(self.network, TftDcp) and self.network.retrieval is not None:
            self.extremes = self.flights[self.panel.delay_min[self.flights] > EXTREME_MIN]
            self.search = ExactSearch(TRAINING_CASES, config.hidden_size, config.top_k, device)
        self.loss = self._compiled_loss() if self.options.is_compiled else self._loss
        self._epoch: tuple[int, Rows] | None = None

    def _compiled_loss(self) -> Callable[[Tensor, Tensor], Tensor]:
        """On CUDA each step is replayed as a graph. That copies every input that is not marked as staying in place."""
        for resident in (*vars(self.panel).values(), *(vars(self.search).values() if self.search else ())):
            if isinstance(resident, Tensor):
                torch._dynamo.mark_static_address(resident)
        return torch.compile(self._loss, mode="reduce-overhead" if self.flights.is_cuda else None, dynamic=False)

    def _loss(self, flight: Tensor, horizon: Tensor) -> Tensor:
        batch = self.panel.batch(flight, horizon, self.config.sequence_length)
        with torch.autocast(flight.device.type, torch.bfloat16, enabled=self.options.is_bf16):
            forecast = self.network(batch, self.search)
        return loss_of(forecast, self.panel.delay_min[flight], self.panel.is_late[flight])

    def _random(self, purpose: int, count: int) -> torch.Generator:
        """Randomness depends on the step alone, so a resumed run gives the same model as an uninterrupted one."""
        return torch.Generator().manual_seed(hash((self.config.seed, purpose, count)) % 2**32)

    def refresh_cases(self, step: int) -> None:
        """As in the stored database, up to half the cases are extreme and the rest are ordinary."""
        if self.search and isinstance(self.network, TftDcp):
            generator = self._random(0, step)
            extremes = self.extremes[torch.randperm(len(self.extremes), generator=generator)[: TRAINING_CASES // 2]]
            others = torch.randint(len(self.flights), (TRAINING_CASES - len(extremes),), generator=generator)
            rows = draw_rows(self.panel, torch.cat([extremes, self.flights[others]]), generator)
            self.search.fill(
                embed(self.network, self.panel, rows, self.config.sequence_length), self.panel.known_at[rows[0]]
            )

    def advance(self, first_step: int, end_step: int) -> float:
        """Train for these steps, and return their mean loss. Nothing in the loop waits for the device."""
        torch.manual_seed(self._random(1, first_step).initial_seed())
        total = torch.zeros((), device=self.flights.device)
        for step in range(first_step, end_step):
            if (step - first_step) % REFRESH_STEPS == 0:
                self.refresh_cases(step)
                self.network.train()
            epoch, batch_index = divmod(step, self.steps_per_epoch)
            if self._epoch is None or self._epoch[0] != epoch:
                self._epoch = epoch, draw_rows(self.panel, self.flights, self._random(2, epoch))
            for group in self.optimiser.param_groups:
                group["lr"] = self.peak_rate * min(1, (step + 1) / (0.03 * self.steps), 1.5 * (1 - step / self.steps))
            self.optimiser.zero_grad()
            torch.compiler.cudagraph_mark_step_begin()
            loss = self.loss(
                *(part.narrow(0, batch_index * self.batch_size, self.batch_size) for part in self._epoch[1])
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=self.flights.device.type != "mps")
            self.optimiser.step()
            total += loss.detach()
        return float(total) / (end_step - first_step)

    @torch.no_grad()
    def predict(self, rows: Rows) -> Forecast:
        self.refresh_cases(-1)
        self.network.eval()
        length = self.config.sequence_length
        parts = [
            self.network(self.panel.batch(*part, length), self.search) for part in batches_of(rows, SCORING_BATCH // 4)
        ]
        return Forecast(*map(torch.cat, zip(*parts, strict=True)))

    def fit(self, validation: Rows, checkpoint: Path | None, report: Callable[[str], None]) -> list[dict[str, float]]:
        """Leave the network at its best on the validation rows, and return the loss curve."""
        progress = Progress()
        if checkpoint and checkpoint.exists():
            progress = load_checkpoint(checkpoint, self.network, self.optimiser)
            report(f"resuming after {progress.step * self.batch_size:,} samples")
        between_checks = min(self.steps_per_epoch, math.ceil(self.steps / LEAST_CHECKS))
        while progress.step < self.steps and progress.checks_since_best < self.config.patience:
            end = min(progress.step + between_checks, self.steps)
            point = {"samples": end * self.batch_size, "training_loss": self.advance(progress.step, end)}
            forecast, delay = self.predict(validation), self.panel.delay_min[validation[0]]
            point["validation_loss"] = float(loss_of(forecast, delay, self.panel.is_late[validation[0]]))
            point["validation_mae"] = float((forecast.median_min - delay).abs().mean())
            if isinstance(self.network, TftDcp) and self.network.chain is not None:
                point["beta"] = float(self.network.chain.beta.detach())
            if not math.isfinite(point["validation_loss"]):
                raise FloatingPointError("training diverged: lower tft_dcp.learning_rate")
            progress.record(end, point, self.network)
            if checkpoint:
                save_checkpoint(checkpoint, self.network, self.optimiser, progress)
            report(
                f"{point['samples']:,} of {self.steps * self.batch_size:,} samples, "
                f"validation loss {point['validation_loss']:.4f}, MAE {point['validation_mae']:.2f}"
            )
        self.network.load_state_dict(progress.best_weights)
        return progress.curve
