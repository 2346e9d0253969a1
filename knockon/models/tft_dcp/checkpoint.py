"""Weights and training state as plain NumPy arrays, because torch's own files are pickles."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn


@dataclass
class Progress:
    step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def checks_since_best(self) -> int:
        losses = [point["validation_loss"] for point in self.curve]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0

    def record(self, step: int, point: dict[str, float], network: nn.Module) -> None:
        self.step = step
        self.curve.append(point)
        if self.checks_since_best == 0:
            self.best_weights = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **{name: value.detach().cpu().numpy() for name, value in tensors.items()})
        file.flush()
        os.fsync(file)
    draft.replace(path)


def load_tensors(path: Path) -> dict[str, Tensor]:
    with np.load(path) as stored:
        return {name: torch.from_numpy(stored[name]) for name in stored.files}


def save_checkpoint(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
    groups = {"now": network.state_dict(), "best": progress.best_weights, **optimiser.state_dict()["state"]}
    tensors = {f"{group}/{name}": value for group, members in groups.items() for name, value in members.items()}
    text = json.dumps([progress.step, progress.curve]).encode()
    save_tensors(path, tensors | {"progress/json": torch.tensor(list(text), dtype=torch.uint8)})


def load_checkpoint(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> Progress:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in load_tensors(path).items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = value
    network.load_state_dict(groups["now"])
    moments = {int(group): members for group, members in groups.items() if group.isdecimal()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    step, curve = json.loads(bytes(groups["progress"]["json"].tolist()))
    return Progress(step, curve, groups["best"])
