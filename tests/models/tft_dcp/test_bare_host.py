"""TFT-DCP must train on a GPU host that has only torch, NumPy and pyarrow."""

import subprocess
import sys
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import CHECKOUT

TRAIN_SAVE_AND_SCORE = """
import sys
from pathlib import Path

# A None in sys.modules makes the import fail, as it would if the package were not installed.
sys.modules.update(dict.fromkeys(sys.argv[2:]))

import torch

import benchmarks.gpu.__main__
from benchmarks.random_panel import random_panel
from knockon.models.target import DEPARTURE
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.tft_dcp.model import TftDcpModel, sample_rows, train

folder, (encoder, panel) = Path(sys.argv[1]), random_panel(1200)
config = TftDcpConfig(hidden_size=16, tcn_channels=4, epochs=1, batch_size=500, device="cpu")
trained, _ = train(encoder, panel, torch.arange(1000), torch.arange(1000, 1200), config, folder / "checkpoint.npz")
trained.save(folder)
model, rows = TftDcpModel.load(folder), sample_rows(panel, torch.arange(1000, 1200), 50, seed=0)
forecast, _ = model.predict(panel, rows, model.search(model.embed(panel, rows), *panel.outcomes_of(rows[0])), DEPARTURE)
print(len(forecast["p_late"]), "forecasts")
"""


def with_dependencies(name):
    requirements = [Requirement(text) for text in metadata.requires(name) or []]
    needed = [each.name for each in requirements if not each.marker or each.marker.evaluate({"extra": ""})]
    return {canonicalize_name(name)}.union(*map(with_dependencies, needed))


def test_it_trains_saves_and_scores_with_every_other_package_missing(tmp_path):
    installed = set().union(*map(with_dependencies, ["torch", "numpy", "pyarrow"]))
    missing = [
        module
        for module, distributions in metadata.packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, distributions)) and module not in ("knockon", "benchmarks")
    ]
    assert {"sklearn", "scipy", "pandas", "rich", "pydantic", "duckdb"} <= set(missing)
    command = [sys.executable, "-c", TRAIN_SAVE_AND_SCORE, tmp_path, *missing]
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert result.stdout.endswith("50 forecasts\n"), result.stderr
