"""A network's files. The process that has torch writes them, and the one that has XGBoost reads them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from knockon.models.default.encoding import Encoder
from knockon.models.default.input_groups import InputGroups
from knockon.models.inputs import Floats, Inputs
from knockon.models.traits import TraitsByInput


class NetworkFiles(NamedTuple):
    description: str
    weights: str
    holdout_weights: str


DEPARTURE_FILES = NetworkFiles("network.json", "final.npz", "trial.npz")
EN_ROUTE_FILES = NetworkFiles("en_route.json", "en_route.npz", "en_route_holdout.npz")


@dataclass(frozen=True)
class StoredNetwork:
    inputs: Inputs
    groups: InputGroups
    encoder: Encoder
    layers: list[Floats]

    def matrix(self, rows: pa.Table) -> Floats:
        return self.groups.blank_unknown_aircraft(self.inputs.matrix(rows), rows)

    def save(self, folder: Path, files: NetworkFiles, holdout_layers: list[Floats], about: dict[str, object]) -> None:
        stored = {"inputs": asdict(self.inputs), "encoder": asdict(self.encoder), "about": about}
        (folder / files.description).write_text(json.dumps(stored))
        np.savez(folder / files.weights, *self.layers)
        np.savez(folder / files.holdout_weights, *holdout_layers)

    @classmethod
    def load(cls, folder: Path, files: NetworkFiles, traits: TraitsByInput, holdout: bool) -> "StoredNetwork":
        stored = json.loads((folder / files.description).read_text())
        inputs = Inputs(**stored["inputs"])
        with np.load(folder / (files.holdout_weights if holdout else files.weights)) as arrays:
            return cls(inputs, InputGroups.of(inputs.names, traits), Encoder(**stored["encoder"]), [*arrays.values()])
