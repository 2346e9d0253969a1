"""One training loop for every device and for every network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from knockon.models.devices import CPU, TrainingStep
from knockon.models.tft_dcp.checkpoint import read_progress, restore_training, save_checkpoint
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.network import Forecast, Network, TftDcp, loss_of
from knockon.models.tft_dcp.panel import Batch, Panel
from knockon.models.tft_dcp.retrieval import ExactSearch
from knockon.rules import EXTREME_MIN

TRAINING_CASES = 1024  # the size of the retrieval database during training
REFRESH_STEPS = 100  # how often those cases are encoded again, since the encoder keeps changing
LEAST_CHECKS = 12
MAX_GRADIENT_NORM = 2.0
SCORING_BATCH, GPU_SCORING_BATCH = 2048, 8192

Rows = tuple[Tensor, Tensor]  # flights, and the horizon of each


@dataclass(frozen=True)
class StepOptions:
    """How a step is run. The model that comes of it loads on any device."""

    batch_size: int
    device: torch.device = CPU
    is_bf16: bool = False
    can_capture: bool = True

    @classmethod
    def for_device(cls, device: torch.device, config: TftDcpConfig, flights: int) -> "StepOptions":
        # A large batch pays only where it leaves an epoch enough steps.
        if device.type == "cuda" and flights >= 250 * config.gpu_batch_size:
            return cls(config.gpu_batch_size, device, torch.cuda.is_bf16_supported(including_emulation=False))
        return cls(config.batch_size, device)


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
    size = SCORING_BATCH if network.device == CPU else GPU_SCORING_BATCH
    batches = (panel.batch(*part, length).to(network.device) for part in batches_of(rows, size))
    return torch.cat([network.encode(batch)[1] for batch in batches])


@dataclass
class Trainer:
    network: Network
    panel: Panel
    flights: Tensor  # those to learn from, on the same device as the panel
    config: TftDcpConfig
    options: StepOptions
    samples: int
    search: ExactSearch | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        config, device = self.config, self.options.device
        self.network.to(device)
        self.batch_size = min(self.options.batch_size, len(self.flights))
        self.steps_per_epoch = len(self.flights) // self.batch_size
        self.steps = max(1, self.samples // self.batch_size)
        self.peak_rate = config.learning_rate * math.sqrt(max(1, self.batch_size / config.batch_size))
        # Only matrices get weight decay. It would pull β towards zero, where all earlier legs count the same.
        groups = [
            {"params": [p for p in self.network.parameters() if p.ndim > 1], "weight_decay": config.weight_decay},
            {"params": [p for p in self.network.parameters() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        # Where the panel is on the device, gathering a batch is part of the step, and so part of its graph.
        self.is_resident = self.flights.device.type == device.type
        loss = (lambda *rows: self._loss(*self._gather(*rows))) if self.is_resident else self._loss
        self.step = TrainingStep(loss, groups, device, MAX_GRADIENT_NORM, self.options.can_capture)
        if isinstance(self.network, TftDcp) and self.network.retrieval is not None:
            self.extremes = self.flights[self.panel.delay_min[self.flights] > EXTREME_MIN]
            days = len((self.panel.sched_dep[self.flights] // 1440).unique())
            ordinary = min(days * config.ordinary_per_day, len(self.flights))
            self.extreme_cases = TRAINING_CASES * len(self.extremes) // max(len(self.extremes) + ordinary, 1)
            self.search = ExactSearch(TRAINING_CASES, config.hidden_size, config.top_k, device)
        self._epoch: tuple[int, Rows] | None = None

    def _gather(self, flight: Tensor, horizon: Tensor) -> tuple[Tensor, ...]:
        batch = self.panel.batch(flight, horizon, self.config.sequence_length)
        return self.panel.delay_min[flight], self.panel.is_late[flight], *batch

    def _loss(self, delay_min: Tensor, is_late: Tensor, *batch: Tensor) -> Tensor:
        # A graph cannot use autocast's cache of converted weights.
        with torch.autocast(delay_min.device.type, torch.bfloat16, self.options.is_bf16, cache_enabled=False):
            forecast = self.network(Batch(*batch), self.search)
        return loss_of(forecast, delay_min, is_late)

    def _random(self, purpose: int, count: int) -> torch.Generator:
        """Randomness depends on the step alone, so a resumed run gives the same model as an uninterrupted one."""
        return torch.Generator().manual_seed(hash((self.config.seed, purpose, count)) % 2**32)

    def refresh_cases(self, step: int) -> None:
        """The same share of the cases is extreme as in the stored database, so that their outcomes mean the same."""
        if self.search and isinstance(self.network, TftDcp):
            generator = self._random(0, step)
            extremes = self.extremes[torch.randperm(len(self.extremes), generator=generator)[: self.extreme_cases]]
            others = torch.randint(len(self.flights), (TRAINING_CASES - len(extremes),), generator=generator)
            rows = draw_rows(self.panel, torch.cat([extremes, self.flights[others]]), generator)
            vectors = embed(self.network, self.panel, rows, self.config.sequence_length)
            self.search.fill(vectors, *self.panel.outcomes_of(rows[0]))

    def advance(self, first_step: int, end_step: int) -> float:
        """Train for these steps, and return their mean loss. Nothing in the loop waits for the device."""
        torch.manual_seed(self._random(1, first_step).initial_seed())
        total = torch.zeros((), device=self.options.device)
        for step in range(first_step, end_step):
            if (step - first_step) % REFRESH_STEPS == 0:
                self.refresh_cases(step)
                self.network.train()
            epoch, batch_index = divmod(step, self.steps_per_epoch)
            if self._epoch is None or self._epoch[0] != epoch:
                self._epoch = epoch, draw_rows(self.panel, self.flights, self._random(2, epoch))
            rate = self.peak_rate * min(1, (step + 1) / (0.03 * self.steps), 1.5 * (1 - step / self.steps))
            rows = [part.narrow(0, batch_index * self.batch_size, self.batch_size) for part in self._epoch[1]]
            total += self.step(rate, *(rows if self.is_resident else self._gather(*rows)))
        return float(total) / (end_step - first_step)

    @torch.no_grad()
    def predict(self, rows: Rows) -> Forecast:
        self.refresh_cases(-1)
        self.network.eval()
        length, device = self.config.sequence_length, self.options.device
        size = SCORING_BATCH // 4 if device == CPU else GPU_SCORING_BATCH
        parts = [
            self.network(self.panel.batch(*part, length).to(device), self.search) for part in batches_of(rows, size)
        ]
        return Forecast(*(torch.cat(output).to(self.flights.device) for output in zip(*parts, strict=True)))

    def fit(self, validation: Rows, checkpoint: Path | None, report: Callable[[str], None]) -> list[dict[str, float]]:
        """Leave the network at its best on the validation rows, and return the loss curve."""
        progress = read_progress(checkpoint)
        if checkpoint and progress.samples:
            restore_training(checkpoint, self.network, self.step.optimiser)
            report(f"resuming after {progress.samples:,} samples")
        between_checks = min(self.steps_per_epoch, math.ceil(self.steps / LEAST_CHECKS))
        # The checkpoint may come from a device with another batch size, so it counts samples and not steps.
        while (start := progress.samples // self.batch_size) < self.steps:
            if progress.checks_since_best >= self.config.patience:
                break
            end = min(start + between_checks, self.steps)
            point = {"samples": end * self.batch_size, "training_loss": self.advance(start, end)}
            forecast, delay = self.predict(validation), self.panel.delay_min[validation[0]]
            point["validation_loss"] = float(loss_of(forecast, delay, self.panel.is_late[validation[0]]))
            point["validation_mae"] = float((forecast.median_min - delay).abs().mean())
            if isinstance(self.network, TftDcp) and self.network.chain is not None:
                point["beta"] = float(self.network.chain.beta.detach())
            if not math.isfinite(point["validation_loss"]):
                raise FloatingPointError("training diverged: lower tft_dcp.learning_rate")
            progress.record(point, self.network)
            if checkpoint:
                save_checkpoint(checkpoint, self.network, self.step.optimiser, progress)
            report(
                f"{point['samples']:,} of {self.steps * self.batch_size:,} samples, "
                f"validation loss {point['validation_loss']:.4f}, MAE {point['validation_mae']:.2f}"
            )
        self.network.load_state_dict(progress.best_weights)
        return progress.curve
