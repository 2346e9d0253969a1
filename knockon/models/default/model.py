"""The trained model: its files, its forecasts, their reasons, and similar past cases."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import xgboost
from threadpoolctl import threadpool_limits

from knockon.models.calibration import Platt
from knockon.models.default.distribution import Distribution
from knockon.models.default.encoding import anchor
from knockon.models.default.network import PLACES, attributions, heads, hidden_states, on_scale
from knockon.models.default.reasons import in_words
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.default.themes import FROM_TAILS, matching, membership
from knockon.models.inputs import Floats, Inputs, numbers

PART_ROWS = 8192
CHUNK_ROWS = 1024  # a chunk's activations stay in the cache
Result = TypeVar("Result")


@dataclass(frozen=True)
class Blend:
    tree_share: float
    calibration: Platt
    baseline: list[float]  # the mean encoded row, against which reasons are measured
    horizons_min: list[float]  # the shortest and longest that it learned
    about: dict[str, Any]


@dataclass(frozen=True)
class Forecaster:
    network: StoredNetwork
    trees: xgboost.Booster
    cancellation: xgboost.Booster
    blend: Blend

    @property
    def inputs(self) -> Inputs:
        return self.network.inputs

    def matrix(self, rows: pa.Table) -> Floats:
        matrix = self.inputs.matrix(rows)
        horizon = matrix[:, self.inputs.names.index("horizon_min")]
        horizon.clip(*self.blend.horizons_min, out=horizon)
        return matrix

    def logits(self, matrix: Floats) -> tuple[Floats, Floats, Floats]:
        """The network's log odds of late, the trees', and the network's logits for the bins."""
        late, bins = [], []
        for chunk in _chunks(matrix):
            outputs = hidden_states(self.network.layers, self.network.encoder.encode(chunk))[-1]
            of_late, of_bins = heads(outputs, on_scale(anchor(chunk, self.inputs)), PLACES)
            late.append(of_late.mean(axis=0))
            bins.append(of_bins.mean(axis=0))
        by_trees = self.trees.inplace_predict(np.ascontiguousarray(matrix), predict_type="margin")
        return np.concatenate(late), by_trees, np.concatenate(bins)

    def distribution(self, rows: pa.Table, level: Floats | float = 0, matrix: Floats | None = None) -> Distribution:
        """`level` is added to the log odds of late."""
        by_network, by_trees, bins = self.logits(self.matrix(rows) if matrix is None else matrix)
        horizon, blended = numbers(rows, "horizon_min"), by_network + self.blend.tree_share * (by_trees - by_network)
        late = self.blend.calibration.logit(blended, horizon) + level
        return Distribution.of(late.astype(np.float32), bins, horizon)

    def predict(self, rows: pa.Table, level: Floats) -> dict[str, Floats]:
        """The numbers in `predictions`."""

        def predict_part(part: slice) -> dict[str, Floats]:
            matrix = self.matrix(rows[part])
            p_cancel = self.cancellation.inplace_predict(without_tails(matrix, self.inputs))
            return self.distribution(rows[part], level[part], matrix).summary() | {"p_cancel": p_cancel}

        parts = _in_parallel(predict_part, rows.num_rows)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def attributions(self, matrix: Floats) -> Floats:
        """[flights, inputs]: each input's part in the blended log odds of late, against a typical flight."""
        encoder, baseline = self.network.encoder, np.array(self.blend.baseline, np.float32)
        to_inputs = np.eye(matrix.shape[1], dtype=np.float32)[encoder.sources]
        by_network = np.concatenate(
            [attributions(self.network.layers, encoder.encode(part), baseline) @ to_inputs for part in _chunks(matrix)]
        )
        # Saabas's method credits each split on the path; exact Shapley values are too slow for every forecast.
        splits = self.trees.predict(xgboost.DMatrix(matrix, nthread=1), pred_contribs=True, approx_contribs=True)
        return np.asarray(by_network + self.blend.tree_share * (splits[:, :-1] - by_network))

    def reasons(self, rows: pa.Table) -> pa.ChunkedArray:
        themes = membership(self.inputs.names)

        def explain_part(part: slice) -> pa.Array:
            slope = self.blend.calibration.slope(numbers(rows[part], "horizon_min"))
            return in_words(slope[:, None] * (self.attributions(self.matrix(rows[part])) @ themes), rows[part])

        return pa.chunked_array(_in_parallel(explain_part, rows.num_rows))

    def embed(self, matrix: Floats) -> Floats:
        """The last hidden layer, in which flights that the network treats alike lie close."""
        state = hidden_states(self.network.layers, self.network.encoder.encode(matrix))[-2][0].clip(min=0)
        return np.asarray(state / (np.linalg.norm(state, axis=1, keepdims=True) + 1e-9))

    def save(self, folder: Path, trial_trees: xgboost.Booster) -> None:
        trial_trees.save_model(folder / "trial.ubj")
        self.trees.save_model(folder / "late.ubj")
        self.cancellation.save_model(folder / "cancellation.ubj")
        (folder / "blend.json").write_text(json.dumps(asdict(self.blend), indent=1))

    @classmethod
    def load(cls, network_folder: Path, folder: Path, is_trial: bool = False) -> "Forecaster":
        """The trial is the model as it stood before it learned from the validation days."""
        stored = json.loads((folder / "blend.json").read_text())
        blend = Blend(**stored | {"calibration": Platt(**stored["calibration"])})
        trees, cancellation = (
            xgboost.Booster({"nthread": 1}, model_file=folder / f"{name}.ubj")
            for name in ("trial" if is_trial else "late", "cancellation")
        )
        return cls(StoredNetwork.load(network_folder, is_trial), trees, cancellation, blend)


def without_tails(matrix: Floats, inputs: Inputs) -> Floats:
    """A blank tail nearly always means a cancellation, so nothing that comes from tails may forecast one."""
    return matrix[:, ~matching(FROM_TAILS, inputs.names)]


def _in_parallel(work: Callable[[slice], Result], rows: int) -> list[Result]:
    """A core for each part of the rows. BLAS's and XGBoost's own threads would idle through NumPy's share."""
    parts = [slice(start, start + PART_ROWS) for start in range(0, rows, PART_ROWS)]
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, parts))


def _chunks(matrix: Floats) -> list[Floats]:
    return np.split(matrix, range(CHUNK_ROWS, len(matrix), CHUNK_ROWS))
