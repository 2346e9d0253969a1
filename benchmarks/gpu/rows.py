"""Real rows for both networks in one file, which opens with NumPy alone."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from knockon.models.default.examples import Examples
from knockon.models.inputs import Inputs
from knockon.models.tft_dcp.encoding import Encoder
from knockon.models.tft_dcp.panel import Panel


@dataclass(frozen=True)
class RealRows:
    encoder: Encoder
    panel: Panel
    flights: dict[str, torch.Tensor]  # of the training, validation and test days
    inputs: Inputs
    examples: Examples

    def save(self, path: Path) -> None:
        groups = {"panel": vars(self.panel), "flights": self.flights, "examples": vars(self.examples)}
        arrays = {f"{group}/{name}": np.asarray(each) for group in groups for name, each in groups[group].items()}
        with path.open("wb") as file:
            np.savez(file, json=json.dumps([asdict(self.encoder), asdict(self.inputs)]), **arrays)

    @classmethod
    def load(cls, path: Path) -> "RealRows":
        with np.load(path) as stored:

            def group(prefix: str, convert=torch.from_numpy) -> dict:
                return {name.removeprefix(prefix): convert(stored[name]) for name in stored if name.startswith(prefix)}

            encoder, inputs = json.loads(stored["json"].item())
            panel, examples = Panel(**group("panel/")), Examples(**group("examples/", np.asarray))
            return cls(Encoder(**encoder), panel, group("flights/"), Inputs(**inputs), examples)
