"""The trained model: its files, its forecasts, their reasons, and the vectors that find similar past cases."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xgboost
from threadpoolctl import threadpool_limits

from knockon.models.calibration import Platt
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.encoding import forced_delay
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.network import attributions, heads, hidden_states
from knockon.models.default.reasons import reasons_in_words
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.inputs import Floats, Inputs, compress, numbers
from knockon.models.target import Target
from knockon.models.traits import TraitsByInput

ROWS_PER_THREAD = 8192
CHUNK_ROWS = 1024  # the activations of this many rows stay in the CPU's cache
TREES_FILE, HOLDOUT_TREES_FILE, CANCELLATION_FILE = "late.ubj", "trial.ubj", "cancellation.ubj"


@dataclass(frozen=True)
class Blend:
    tree_share: float
    calibration: Platt
    baseline: list[float]  # the mean encoded row, against which reasons are measured
    horizons_min: list[float]  # the shortest and the longest that it has learned
    about: dict[str, Any]  # figures from training


@dataclass(frozen=True)
class DefaultModel:
    network: StoredNetwork
    trees: xgboost.Booster
    cancellation: xgboost.Booster
    blend: Blend
    groups: InputGroups
    bins: Bins

    @property
    def inputs(self) -> Inputs:
        return self.network.inputs

    def matrix(self, rows: pa.Table) -> Floats:
        """A horizon beyond those that the model has learned counts as the nearest of them."""
        matrix = self.inputs.matrix(rows)
        horizon = matrix[:, self.inputs.names.index("horizon_min")]
        horizon.clip(*self.blend.horizons_min, out=horizon)
        return matrix

    def logits(self, matrix: Floats) -> tuple[Floats, Floats, Floats]:
        """The network's log odds of late, the trees' log odds of late, and the network's logits for the bins."""
        late, bins, middles = [], [], compress(self.bins.middles)
        for chunk in _chunks(matrix):
            outputs = hidden_states(self.network.layers, self.network.encoder.encode(chunk))[-1]
            late_logits, bin_logits = heads(outputs, compress(forced_delay(chunk, self.inputs)), middles)
            late.append(late_logits.mean(axis=0))
            bins.append(bin_logits.mean(axis=0))
        by_trees = self.trees.inplace_predict(np.ascontiguousarray(matrix), predict_type="margin")
        return np.concatenate(late), by_trees, np.concatenate(bins)

    def distribution(
        self, rows: pa.Table, logit_offset: Floats | float = 0, matrix: Floats | None = None
    ) -> Distribution:
        by_network, by_trees, bin_logits = self.logits(self.matrix(rows) if matrix is None else matrix)
        horizon, blended = numbers(rows, "horizon_min"), by_network + self.blend.tree_share * (by_trees - by_network)
        late = self.blend.calibration.logit(blended, horizon) + logit_offset
        return Distribution.of(self.bins, late.astype(np.float32), bin_logits, horizon)

    def predict(self, rows: pa.Table, logit_offset: Floats) -> dict[str, Floats]:
        """The numeric columns of `predictions`."""

        def predict_part(part: slice) -> dict[str, Floats]:
            matrix = self.matrix(rows[part])
            p_cancel = self.cancellation.inplace_predict(self.groups.without_tails(matrix))
            return self.distribution(rows[part], logit_offset[part], matrix).summary() | {"p_cancel": p_cancel}

        parts = _in_parallel(predict_part, rows.num_rows)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def attributions(self, matrix: Floats) -> Floats:
        """[flights, inputs]: each input's part in the blended log odds of late, against a typical flight."""
        encoder, baseline = self.network.encoder, np.array(self.blend.baseline, np.float32)
        to_inputs = np.eye(matrix.shape[1], dtype=np.float32)[encoder.sources]
        by_network = np.concatenate(
            [attributions(self.network.layers, encoder.encode(part), baseline) @ to_inputs for part in _chunks(matrix)]
        )
        # Saabas's method credits each split on a row's path. Exact Shapley values are too slow for every forecast.
        by_trees = self.trees.predict(xgboost.DMatrix(matrix, nthread=1), pred_contribs=True, approx_contribs=True)
        return np.asarray(by_network + self.blend.tree_share * (by_trees[:, :-1] - by_network))

    def reasons(self, rows: pa.Table) -> pa.ChunkedArray:
        to_themes = self.groups.theme_matrix

        def explain_part(part: slice) -> pa.Array:
            slope = self.blend.calibration.slope(numbers(rows[part], "horizon_min"))
            by_theme = self.attributions(self.matrix(rows[part])) @ to_themes
            return reasons_in_words(slope[:, None] * by_theme, rows[part])

        return pa.chunked_array(_in_parallel(explain_part, rows.num_rows))

    def embed(self, matrix: Floats) -> Floats:
        """The last hidden layer as unit vectors. Flights that the network treats alike lie close together in it."""
        state = hidden_states(self.network.layers, self.network.encoder.encode(matrix))[-2][0].clip(min=0)
        return np.asarray(state / (np.linalg.norm(state, axis=1, keepdims=True) + 1e-9))

    def save(self, folder: Path, holdout_trees: xgboost.Booster) -> None:
        holdout_trees.save_model(folder / HOLDOUT_TREES_FILE)
        self.trees.save_model(folder / TREES_FILE)
        self.cancellation.save_model(folder / CANCELLATION_FILE)
        (folder / "blend.json").write_text(json.dumps(asdict(self.blend), indent=1))

    @classmethod
    def load(
        cls, network: StoredNetwork, folder: Path, target: Target, traits: TraitsByInput, holdout: bool = False
    ) -> "DefaultModel":
        """The holdout model is this one as it was before it learned from the validation days."""
        stored = json.loads((folder / "blend.json").read_text())
        blend = Blend(**stored | {"calibration": Platt(**stored["calibration"])})
        trees, cancellation = (
            xgboost.Booster({"nthread": 1}, model_file=folder / name)
            for name in (HOLDOUT_TREES_FILE if holdout else TREES_FILE, CANCELLATION_FILE)
        )
        return cls(network, trees, cancellation, blend, InputGroups.of(network.inputs.names, traits), Bins(target))


def _in_parallel[Result](work: Callable[[slice], Result], rows: int) -> list[Result]:
    """Give each core a part of the rows. The threads of BLAS and XGBoost would be idle while plain NumPy runs."""
    parts = [slice(start, start + ROWS_PER_THREAD) for start in range(0, rows, ROWS_PER_THREAD)]
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, parts))


def _chunks(matrix: Floats) -> list[Floats]:
    return np.split(matrix, range(CHUNK_ROWS, len(matrix), CHUNK_ROWS))
