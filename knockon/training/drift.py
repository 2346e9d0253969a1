"""Whether a month's accuracy or inputs have moved away from what a model has learned."""

from typing import Any

from duckdb import DuckDBPyConnection

from knockon.months import month_of, shift
from knockon.schema import FEATURES
from knockon.schema.evaluation import METRICS
from knockon.storage.database import fetch_rows
from knockon.storage.partitions import PartitionSet
from knockon.training.versions import Version

MOST_AUC_LOSS = 0.03
MOST_CALIBRATION_ERROR = 0.05
MOST_STABILITY_INDEX = 0.25
FEWEST_FLIGHTS = 1000  # with fewer, chance alone moves the figures that far
BASELINE_MONTHS = 3
SAMPLE_ROWS = 1_000_000

Row = dict[str, Any]


def find_drift(db: DuckDBPyConnection, month: str, versions: list[Version], metrics: list[Row]) -> list[Row]:
    """The rows of `drift`. Accuracy is watched for each model's newest version, and inputs for the newest of all."""
    if not versions:
        return []
    newest_by_model = {version.model: version for version in sorted(versions, key=lambda version: version.name)}
    rows = [row for version in newest_by_model.values() for row in _accuracy_drift(db, month, version, metrics)]
    return rows + _input_drift(db, month, max(versions, key=lambda version: version.name))


def _accuracy_drift(db: DuckDBPyConnection, month: str, version: Version, metrics: list[Row]) -> list[Row]:
    """AUC is compared with that of the months before, or in a model's first month with that of its validation days."""
    usual_auc = {
        int(horizon): auc
        for figures in version.training_figures().values()
        for horizon, auc in figures.get("validation_auc", {}).items()
    }
    PartitionSet.of(version.home, METRICS, shift(month, -BASELINE_MONTHS), shift(month, -1)).bind(db)
    usual_auc |= dict(fetch_rows(db, "training/usual_auc", model=version.model))
    rows = []
    for row in metrics:
        if (row["model"], row["slice"]) != (version.model, "all") or row["flights"] < FEWEST_FLIGHTS:
            continue
        subject, value = f"{version.model} {row['metric']} at {row['horizon_min']} min", row["value"]
        if row["metric"] == "calibration_error":
            rows.append(_drift_row(subject, value, MOST_CALIBRATION_ERROR, value > MOST_CALIBRATION_ERROR))
        elif row["metric"] == "auc" and (usual := usual_auc.get(row["horizon_min"])):
            rows.append(_drift_row(subject, value, usual - MOST_AUC_LOSS, value < usual - MOST_AUC_LOSS))
    return rows


def _input_drift(db: DuckDBPyConnection, month: str, version: Version) -> list[Row]:
    home, last_learned = version.home, version.split.validate_until
    learned = PartitionSet.ending(home, FEATURES, month_of(last_learned), BASELINE_MONTHS - 1).partitions
    features = PartitionSet(FEATURES, tuple({*learned, *PartitionSet.ending(home, FEATURES, month).partitions}))
    features.bind(db)
    indices = fetch_rows(
        db, "training/input_drift", validate_until=last_learned, one_in=1 + features.rows // SAMPLE_ROWS
    )
    return [
        _drift_row(f"stability index of {name}", index, MOST_STABILITY_INDEX, index > MOST_STABILITY_INDEX)
        for name, index in indices
    ]


def _drift_row(subject: str, value: float, bound: float, is_drifting: bool) -> Row:
    message = f"{subject} is {value:.3f}, past its bound of {bound:.3f}" if is_drifting else None
    return {"subject": subject, "value": value, "bound": bound, "is_drifting": is_drifting, "message": message}
