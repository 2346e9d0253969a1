"""The trained model: its files, its forecasts, their reasons, and the vectors that find similar past cases."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xgboost
from threadpoolctl import threadpool_limits

from knockon.models.calibration import Platt
from knockon.models.default.cancellation import chance_of_cancellation
from knockon.models.default.distribution import Bins, Distribution
from knockon.models.default.en_route import EnRouteModel
from knockon.models.default.encoding import forced_delay
from knockon.models.default.input_groups import InputGroups
from knockon.models.default.network import attributions, chunks, heads, hidden_states
from knockon.models.default.outlook import UNFITTED, Correlations
from knockon.models.default.reasons import minutes_by_theme, reasons_in_words
from knockon.models.default.stored_network import StoredNetwork
from knockon.models.inputs import Floats, Inputs, compress, numbers
from knockon.models.target import DEPARTURE

ROWS_PER_THREAD = 4096
BINS = Bins(DEPARTURE)
# Whatever the validation days decide is hidden from the holdout model, so it blends by this fixed share.
HOLDOUT_TREE_SHARE = 0.35


@dataclass(frozen=True)
class Trees:
    late: xgboost.Booster
    cancellation: xgboost.Booster

    @staticmethod
    def paths(folder: Path, holdout: bool) -> list[Path]:
        names = ("trial.ubj", "cancellation_holdout.ubj") if holdout else ("late.ubj", "cancellation.ubj")
        return [folder / name for name in names]

    def save(self, folder: Path, holdout: bool) -> None:
        for booster, path in zip((self.late, self.cancellation), self.paths(folder, holdout), strict=True):
            booster.save_model(path)

    @classmethod
    def load(cls, folder: Path, holdout: bool) -> "Trees":
        """A version with one set of trees for cancellations stores no forecast by its holdout model."""
        late, cancellation = cls.paths(folder, holdout)
        cancellation = cancellation if cancellation.exists() else cls.paths(folder, holdout=False)[1]
        return cls(*(xgboost.Booster({"nthread": 1}, model_file=path) for path in (late, cancellation)))


@dataclass(frozen=True)
class Blend:
    tree_share: float
    calibration: Platt
    baseline: list[float]  # the mean encoded row, against which reasons are measured
    horizons_min: list[float]  # the shortest and the longest that it has learned
    about: dict[str, Any]  # figures from training
    correlations: Correlations = UNFITTED  # between the flights of an airport's hour

    def without_validation(self) -> "Blend":
        return replace(self, tree_share=HOLDOUT_TREE_SHARE, calibration=Platt.identity(), correlations=UNFITTED)

    def save(self, folder: Path) -> None:
        (folder / "blend.json").write_text(json.dumps(asdict(self), indent=1))

    @classmethod
    def load(cls, folder: Path, holdout: bool) -> "Blend":
        stored = json.loads((folder / "blend.json").read_text())
        blend = cls(**stored | {"calibration": Platt(**stored["calibration"])})
        return blend.without_validation() if holdout else blend


@dataclass(frozen=True)
class DefaultModel:
    network: StoredNetwork
    trees: Trees
    blend: Blend
    en_route: EnRouteModel | None  # None if it had no arrivals to learn from

    @property
    def inputs(self) -> Inputs:
        return self.network.inputs

    @property
    def groups(self) -> InputGroups:
        return self.network.groups

    def matrix(self, rows: pa.Table) -> Floats:
        """A horizon beyond those that the model has learned counts as the nearest of them."""
        matrix = self.network.matrix(rows)
        horizon = self.inputs.column(matrix, "horizon_min")
        horizon.clip(*self.blend.horizons_min, out=horizon)
        return matrix

    def logits(self, matrix: Floats, shift: Floats) -> tuple[Floats, Floats, Floats]:
        """The network's log odds of late, the trees' log odds of late, and the network's logits for the bins."""
        late, bins, middles = [], [], compress(BINS.middles)
        for chunk, forced in zip(chunks(matrix), chunks(forced_delay(matrix, self.inputs, shift)), strict=True):
            outputs = hidden_states(self.network.layers, self.network.encoder.encode(chunk))[-1]
            late_logits, bin_logits = heads(outputs, forced, middles)
            late.append(late_logits.mean(axis=0))
            bins.append(bin_logits.mean(axis=0))
        by_trees = self.trees.late.inplace_predict(np.ascontiguousarray(matrix), predict_type="margin")
        return np.concatenate(late), by_trees, np.concatenate(bins)

    def distribution(self, matrix: Floats, horizon_min: Floats, logit_offset: Floats | float = 0) -> Distribution:
        by_network, by_trees, bin_logits = self.logits(matrix, BINS.shift_for(horizon_min))
        blended = by_network + self.blend.tree_share * (by_trees - by_network)
        late = self.blend.calibration.logit(blended, horizon_min) + logit_offset
        return Distribution.of(BINS, late.astype(np.float32), bin_logits, horizon_min)

    def departure(self, rows: pa.Table, logit_offset: Floats) -> Distribution:
        def forecast(part: slice) -> Distribution:
            return self.distribution(self.matrix(rows[part]), numbers(rows[part], "horizon_min"), logit_offset[part])

        parts = in_parallel(forecast, rows.num_rows)
        fields = ([getattr(part, name) for part in parts] for name in ("survival", "floor", "shift"))
        return Distribution(BINS, *(np.concatenate(pieces, axis=-1) for pieces in fields))

    def predict(self, rows: pa.Table, departure: Distribution, lost_offset_min: Floats) -> dict[str, Floats]:
        """The numeric columns of `predictions`, given the rows' forecasts of departure."""

        def predict_part(part: slice) -> dict[str, Floats]:
            leaving = departure.take(np.arange(rows.num_rows)[part])
            arriving = (
                self.en_route.arrival(rows[part], leaving, lost_offset_min[part]).summary() if self.en_route else {}
            )
            return leaving.summary() | arriving | {"p_cancel": self._cancellation(self.matrix(rows[part]))}

        parts = in_parallel(predict_part, rows.num_rows)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def predict_departure(self, rows: pa.Table, logit_offset: Floats) -> dict[str, Floats]:
        """The same without the arrival."""
        return replace(self, en_route=None).predict(rows, self.departure(rows, logit_offset), np.zeros(len(rows)))

    def _cancellation(self, matrix: Floats) -> Floats:
        """BTS shows a cancelled flight as overdue for an hour, so being overdue must not count as a sign of it."""
        horizon = self.inputs.column(matrix, "horizon_min")
        horizon.clip(min=1, out=horizon)
        return chance_of_cancellation(self.trees.cancellation, matrix[:, self.groups.not_from_tails])

    def attributions(self, matrix: Floats) -> Floats:
        """[flights, inputs]: each input's part in the network's log odds of late, against a typical flight.

        The network is at least half of the blend. The trees' own attributions would take three times as long.
        """
        encoder, baseline = self.network.encoder, np.array(self.blend.baseline, np.float32)
        to_inputs = np.eye(matrix.shape[1], dtype=np.float32)[encoder.sources]
        return np.concatenate(
            [attributions(self.network.layers, encoder.encode(part), baseline) @ to_inputs for part in chunks(matrix)]
        )

    def reasons(self, rows: pa.Table, departure: Distribution) -> pa.ChunkedArray:
        to_themes = self.groups.theme_matrix

        def explain_part(part: slice) -> pa.Array:
            slope = self.blend.calibration.slope(numbers(rows[part], "horizon_min"))
            effects = slope[:, None] * (self.attributions(self.matrix(rows[part])) @ to_themes)
            minutes = minutes_by_theme(effects, departure.take(np.arange(rows.num_rows)[part]), rows[part])
            return reasons_in_words(minutes, rows[part])

        return pa.chunked_array(in_parallel(explain_part, rows.num_rows))

    def embed(self, matrix: Floats) -> Floats:
        """The last hidden layer as unit vectors. Flights that the network treats alike lie close together in it."""
        state = hidden_states(self.network.layers, self.network.encoder.encode(matrix))[-2][0].clip(min=0)
        return np.asarray(state / (np.linalg.norm(state, axis=1, keepdims=True) + 1e-9))


def in_parallel[Result](work: Callable[[slice], Result], rows: int) -> list[Result]:
    """Give each core a part of the rows. The threads of BLAS and XGBoost would be idle while plain NumPy runs."""
    parts = [slice(start, start + ROWS_PER_THREAD) for start in range(0, rows, ROWS_PER_THREAD)]
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, parts))
