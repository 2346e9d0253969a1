"""Whether a month's accuracy or inputs have moved away from what a model knows."""

from statistics import median
from typing import Any

from duckdb import DuckDBPyConnection

from knockon.assets.modelling.versions import Version
from knockon.assets.months import month_of, shift
from knockon.assets.schema import FEATURES, METRICS
from knockon.assets.storage.engine import query, set_variables
from knockon.assets.storage.partitions import Slice

MOST_AUC_LOSS = 0.03
MOST_CALIBRATION_ERROR = 0.05
MOST_INSTABILITY = 0.25
FEWEST_FLIGHTS = 1000  # below this, chance alone moves the figures that far
BASELINE_MONTHS = 3
SAMPLE_ROWS = 1_000_000

Row = dict[str, Any]


def find(db: DuckDBPyConnection, month: str, versions: list[Version], metrics: list[Row]) -> list[Row]:
    newest = {version.model: version for version in sorted(versions, key=lambda version: version.name)}
    found = [row for version in newest.values() for row in _accuracy(db, month, version, metrics)]
    return found + (_inputs(db, month, max(versions, key=lambda version: version.name)) if versions else [])


def _accuracy(db: DuckDBPyConnection, month: str, version: Version, metrics: list[Row]) -> list[Row]:
    """AUC is held against the months before, or in a model's first month against its validation days."""
    earlier = Slice.of(version.home, METRICS, shift(month, -BASELINE_MONTHS), shift(month, -1)).select
    validated = {key: auc for about in version.parts().values() for key, auc in about.get("validation_auc", {}).items()}
    found = []
    for row in metrics:
        if (row["model"], row["slice"]) != (version.model, "all") or row["flights"] < FEWEST_FLIGHTS:
            continue
        subject, value = f"{version.model} {row['metric']} at {row['horizon_min']} min", row["value"]
        if row["metric"] == "calibration_error":
            found.append(_row(subject, value, MOST_CALIBRATION_ERROR, value > MOST_CALIBRATION_ERROR))
        elif row["metric"] == "auc":
            past = db.execute(
                f"select value from ({earlier}) where (model, horizon_min, slice, metric) = (?, ?, 'all', 'auc')",
                [version.model, row["horizon_min"]],
            ).fetchall()
            if usual := median(auc for (auc,) in past) if past else validated.get(str(row["horizon_min"])):
                found.append(_row(subject, value, usual - MOST_AUC_LOSS, value < usual - MOST_AUC_LOSS))
    return found


def _inputs(db: DuckDBPyConnection, month: str, version: Version) -> list[Row]:
    last_seen = version.split.validate_until
    known = Slice.trailing(version.home, FEATURES, month_of(last_seen), BASELINE_MONTHS - 1).partitions
    features = Slice(FEATURES, tuple({*known, *Slice.trailing(version.home, FEATURES, month).partitions}))
    features.bind(db)
    set_variables(db, validate_until=last_seen, one_in=1 + features.rows // SAMPLE_ROWS)
    return [
        _row(f"stability index of {name}", index, MOST_INSTABILITY, index > MOST_INSTABILITY)
        for name, index in db.execute(query("modelling/input_drift")).fetchall()
    ]


def _row(subject: str, value: float, bound: float, is_drifting: bool) -> Row:
    message = f"{subject} is {value:.3f}, past its bound of {bound:.3f}" if is_drifting else None
    return {"subject": subject, "value": value, "bound": bound, "is_drifting": is_drifting, "message": message}
