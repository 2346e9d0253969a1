"""Accuracy of a set of forecasts against what happened."""

import numpy as np
import pyarrow as pa
from sklearn.metrics import average_precision_score, roc_auc_score

from knockon.models.inputs import Flags, Floats, is_late, numbers

CALIBRATION_BINS = 20


def calibration_error(chance: Floats, outcome: Flags) -> float:
    """Mean gap between forecast and observed rates, over bins of equal size."""
    bins = np.array_split(np.argsort(chance, kind="stable"), min(CALIBRATION_BINS, len(chance)))
    return float(np.mean([abs(outcome[rows].mean() - chance[rows].mean()) for rows in bins]))


def evaluate(rows: pa.Table) -> dict[str, float]:
    """Each metric that the forecasts allow. `rows` has some columns of predictions, and `dep_delay_min`."""
    if rows.num_rows == 0:
        return {}
    late, delay = is_late(rows), numbers(rows, "dep_delay_min").astype(float)
    chance, flagged, median, mean = (
        numbers(rows, name).astype(float) if name in rows.column_names else np.array([np.nan])
        for name in ("p_late", "is_late_predicted", "delay_p50_min", "delay_mean_min")
    )
    metrics = {"late_share": late.mean()}
    if not np.isnan(chance).any():
        metrics |= {"brier": np.mean((chance - late) ** 2), "calibration_error": calibration_error(chance, late)}
        if 0 < late.sum() < len(late):
            metrics |= {"auc": roc_auc_score(late, chance), "average_precision": average_precision_score(late, chance)}
    if not np.isnan(flagged).any():
        metrics["accuracy"] = np.mean(flagged == late)
        if flagged.any() and late.any():
            hits = flagged[late].sum()
            metrics |= {"precision": hits / flagged.sum(), "recall": hits / late.sum()}
            metrics["f1"] = 2 * hits / (flagged.sum() + late.sum())
    if not np.isnan(median).any():
        metrics["mae"] = np.abs(delay - median).mean()
    if not np.isnan(mean).any():
        metrics["rmse"] = np.sqrt(np.mean((delay - mean) ** 2))
        if delay.var() > 0:
            metrics["r2"] = 1 - metrics["rmse"] ** 2 / delay.var()
    return {name: float(value) for name, value in metrics.items()}
