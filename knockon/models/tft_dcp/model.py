"""A trained TFT-DCP: how it is trained, stored and used."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from knockon.models.calibration import Platt
from knockon.models.devices import CPU, choose_device, name_of
from knockon.models.inputs import Flags, Floats
from knockon.models.target import Target
from knockon.models.tft_dcp.checkpoint import load_tensors, read_progress, save_tensors
from knockon.models.tft_dcp.config import AS_PUBLISHED, TftDcpConfig
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.network import Forecast, TftDcp
from knockon.models.tft_dcp.panel import Panel
from knockon.models.tft_dcp.retrieval import CellSearch, Found, fit_centroids
from knockon.models.tft_dcp.training import (
    SCORING_BATCH,
    Rows,
    StepOptions,
    Trainer,
    batches_of,
    draw_rows,
    embed,
)

VALIDATION_ROWS = 60_000
CENTROID_ROWS = 50_000
FLIGHTS_PER_CELL, MOST_CELLS = 8000, 512


class ValidationForecasts(NamedTuple):
    late_logit: Floats
    is_late: Flags
    horizon_min: Floats


@dataclass(frozen=True)
class TftDcpModel:
    config: TftDcpConfig
    encoder: Encoder
    network: TftDcp
    centroids: Tensor
    calibration: Platt
    about: dict[str, Any]

    def calibrated(self, validation: ValidationForecasts) -> "TftDcpModel":
        """This is apart from `train` because it needs scikit-learn, which a bare GPU host lacks."""
        return replace(self, calibration=Platt.fit(*validation))

    def embed(self, panel: Panel, rows: Rows) -> Tensor:
        return embed(self.network, panel, rows, self.config.sequence_length)

    def search(self, vectors: Tensor, known_at: Tensor, delay_min: Tensor) -> CellSearch:
        return CellSearch(vectors, known_at, delay_min, self.centroids, self.config.top_k)

    @torch.no_grad()
    def predict(self, panel: Panel, rows: Rows, search: CellSearch, target: Target) -> tuple[dict[str, Floats], Found]:
        """Rows are encoded in small batches, which stay in the cache, and then searched all at once."""
        self.network.eval()
        length = self.config.sequence_length
        encoded = [self.network.encode(panel.batch(*part, length)) for part in batches_of(rows, SCORING_BATCH // 4)]
        h_static, h_current, h_global = map(torch.cat, zip(*encoded, strict=True))
        horizon = panel.horizons_min[rows[1]]
        found = search(h_current, panel.cutoff(*rows))
        pieces = zip(*(whole.split(SCORING_BATCH) for whole in (h_static, h_current, h_global, *found)), strict=True)
        decoded = [self.network.decode(piece[0], piece[1], piece[2], Found(*piece[3:])) for piece in pieces]
        forecast = Forecast(*map(torch.cat, zip(*decoded, strict=True)))
        p_late = self.calibration.chance(forecast.late_logit.numpy(), horizon.numpy())
        return {
            target.p_late: p_late,
            target.median: forecast.median_min.numpy(),
            target.mean: forecast.mean_min.numpy(),
        }, found

    def save(self, folder: Path) -> None:
        save_tensors(folder / "weights.npz", self.network.state_dict() | {"centroids": self.centroids})
        stored = {name: asdict(getattr(self, name)) for name in ("config", "encoder", "calibration")}
        (folder / "network.json").write_text(json.dumps(stored | {"about": self.about}))

    @classmethod
    def load(cls, folder: Path) -> "TftDcpModel":
        """Always onto the CPU, wherever it was trained."""
        stored, weights = json.loads((folder / "network.json").read_text()), load_tensors(folder / "weights.npz")
        config, encoder = TftDcpConfig(**AS_PUBLISHED | stored["config"]), Encoder(**stored["encoder"])
        network, centroids = TftDcp(encoder, config), weights.pop("centroids")
        network.load_state_dict(weights)
        return cls(config, encoder, network.eval(), centroids, Platt(**stored["calibration"]), stored["about"])


def sample_rows(panel: Panel, flights: Tensor, limit: int, seed: int) -> Rows:
    """At most `limit` of the flights' horizons at which they were still on the gate, chosen at random."""
    pairs = panel.is_waiting[flights].nonzero()
    chosen = pairs[torch.randperm(len(pairs), generator=torch.Generator().manual_seed(seed))[:limit]]
    return flights[chosen[:, 0]], chosen[:, 1]


def train(
    encoder: Encoder,
    panel: Panel,
    training: Tensor,
    validation: Tensor,
    config: TftDcpConfig,
    checkpoint: Path | None = None,
    report: Callable[[str], None] = print,
) -> tuple[TftDcpModel, ValidationForecasts]:
    """Returns the model, and the forecasts to calibrate it on. `training` and `validation` are flights that flew."""
    device = choose_device(config.device, report)
    panel = panel.to_if_it_fits(device)
    training, validation = training.to(panel.device), validation.to(panel.device)
    samples = all_samples = config.epochs * len(training)
    if device == CPU:
        # What a GPU trained before the run moved here does not count against the CPU's budget.
        samples = min(all_samples, read_progress(checkpoint).gpu_samples + config.cpu_samples)
    torch.manual_seed(config.seed)
    network, options = TftDcp(encoder, config), StepOptions.for_device(device, config, len(training))
    report(f"training on {len(training):,} flights, on {name_of(device)}")
    if panel.device.type != device.type:
        report("the flights do not fit in its memory, so each batch is copied there, which is slower")
    trainer = Trainer(network, panel, training, config, options, samples)
    held_out = sample_rows(panel, validation, VALIDATION_ROWS, config.seed)
    curve = trainer.fit(held_out, checkpoint, report)

    outputs = trainer.predict(held_out).late_logit, panel.is_late[held_out[0]], panel.horizons_min[held_out[1]]
    forecasts = ValidationForecasts(*(each.cpu().numpy() for each in outputs))
    flights, horizons = draw_rows(panel, training, torch.Generator().manual_seed(config.seed))
    vectors = embed(network, panel, (flights[:CENTROID_ROWS], horizons[:CENTROID_ROWS]), config.sequence_length)
    centroids = fit_centroids(vectors.cpu(), min(MOST_CELLS, 1 + len(training) // FLIGHTS_PER_CELL), config.seed)
    best = min(curve, key=lambda point: point["validation_loss"])
    about: dict[str, Any] = {
        "device": device.type,
        "training_flights": len(training),
        "is_cut_short": samples < all_samples,
    }
    about |= best | {"curve": curve}
    return TftDcpModel(config, encoder, network.cpu(), centroids, Platt.identity(), about), forecasts
