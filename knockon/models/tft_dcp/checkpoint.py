"""Weights and training state as plain NumPy arrays, because torch's own files are pickles."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor, nn


@dataclass
class Progress:
    gpu_samples: int = 0  # how many of the samples were not trained on a CPU
    curve: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def samples(self) -> int:
        return int(self.curve[-1]["samples"]) if self.curve else 0

    @property
    def checks_since_best(self) -> int:
        losses = [point["validation_loss"] for point in self.curve]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0

    def record(self, point: dict[str, float], network: nn.Module) -> None:
        if not next(network.parameters()).is_cpu:
            self.gpu_samples += int(point["samples"]) - self.samples
        self.curve.append(point)
        if self.checks_since_best == 0:
            self.best_weights = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as file:
        arrays: dict[str, Any] = {name: value.detach().cpu().numpy() for name, value in tensors.items()}
        np.savez(file, **arrays)
        file.flush()
        os.fsync(file)
    draft.replace(path)


def load_tensors(path: Path) -> dict[str, Tensor]:
    with np.load(path) as stored:
        return {name: torch.from_numpy(stored[name]) for name in stored.files}


def save_checkpoint(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
    groups = {"now": network.state_dict(), "best": progress.best_weights, **optimiser.state_dict()["state"]}
    tensors = {f"{group}/{name}": value for group, members in groups.items() for name, value in members.items()}
    text = json.dumps([progress.gpu_samples, progress.curve]).encode()
    save_tensors(path, tensors | {"progress/json": torch.tensor(list(text), dtype=torch.uint8)})


def read_progress(path: Path | None) -> Progress:
    """With no checkpoint, or a damaged one, training starts from the beginning."""
    if path is None or not path.exists():
        return Progress()
    try:
        groups = _load_groups(path)
    except (BadZipFile, ValueError, EOFError):
        return Progress()
    gpu_samples, curve = json.loads(bytes(groups["progress"]["json"].tolist()))
    return Progress(gpu_samples, curve, groups["best"])


def restore_training(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    groups = _load_groups(path)
    network.load_state_dict(groups["now"])
    moments = {int(group): members for group, members in groups.items() if group.isdecimal()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def _load_groups(path: Path) -> dict[str, dict[str, Tensor]]:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in load_tensors(path).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = value
    return groups
