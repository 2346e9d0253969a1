"""The network's files. The process that has torch writes them, and the one that has XGBoost reads them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from knockon.models.default.encoding import Encoder
from knockon.models.inputs import Floats, Inputs

WEIGHTS_FILE, HOLDOUT_WEIGHTS_FILE = "final.npz", "trial.npz"


@dataclass(frozen=True)
class StoredNetwork:
    inputs: Inputs
    encoder: Encoder
    layers: list[Floats]

    def save(self, folder: Path, holdout_layers: list[Floats], about: dict[str, object]) -> None:
        stored = {"inputs": asdict(self.inputs), "encoder": asdict(self.encoder), "about": about}
        (folder / "network.json").write_text(json.dumps(stored))
        np.savez(folder / WEIGHTS_FILE, *self.layers)
        np.savez(folder / HOLDOUT_WEIGHTS_FILE, *holdout_layers)

    @classmethod
    def load(cls, folder: Path, holdout: bool = False) -> "StoredNetwork":
        stored = json.loads((folder / "network.json").read_text())
        with np.load(folder / (HOLDOUT_WEIGHTS_FILE if holdout else WEIGHTS_FILE)) as arrays:
            return cls(Inputs(**stored["inputs"]), Encoder(**stored["encoder"]), list(arrays.values()))
