"""The network's files, which pass from the process with torch to the one with XGBoost."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from knockon.models.default.encoding import Encoder
from knockon.models.inputs import Floats, Inputs


@dataclass(frozen=True)
class StoredNetwork:
    inputs: Inputs
    encoder: Encoder
    layers: list[Floats]

    def save(self, folder: Path, trial_layers: list[Floats]) -> None:
        (folder / "network.json").write_text(
            json.dumps({"inputs": asdict(self.inputs), "encoder": asdict(self.encoder)})
        )
        np.savez(folder / "final.npz", *self.layers)
        np.savez(folder / "trial.npz", *trial_layers)

    @classmethod
    def load(cls, folder: Path, is_trial: bool = False) -> "StoredNetwork":
        stored = json.loads((folder / "network.json").read_text())
        with np.load(folder / ("trial.npz" if is_trial else "final.npz")) as arrays:
            return cls(Inputs(**stored["inputs"]), Encoder(**stored["encoder"]), list(arrays.values()))
