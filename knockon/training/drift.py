"""Fill a month of `drift`: whether its accuracy or its inputs have moved further than chance and season explain."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from knockon.models.target import ARRIVAL
from knockon.months import days_of, month_of, shift
from knockon.schema import FEATURES
from knockon.schema.evaluation import DRIFT, METRICS
from knockon.storage.database import connect, fetch_rows, span_of_month
from knockon.storage.files import digest
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.registry import MODELS
from knockon.training.versions import Version, versions_for

MOST_AUC_LOSS = 0.03
MOST_CALIBRATION_ERROR = 0.05
MOST_STABILITY_INDEX = 0.25
FEWEST_FLIGHTS = 1000  # with fewer, chance alone moves the figures that far
BASELINE_MONTHS, LEARNED_MONTHS = 3, 12
SAMPLE_ROWS = 1_000_000
FINDINGS = {
    "auc": "late flights are ranked worse than usual",
    "calibration_error": "the forecast chances are off",
    "inputs": "some inputs are unlike any month that the model learned from",
}


@dataclass(frozen=True)
class _Watched:
    finding: str
    about: str  # a model or an input; a warning names each one once, at its worst
    subject: str
    value: float
    bound: float
    detail: str

    @property
    def excess(self) -> float:
        return self.bound - self.value if self.finding == "auc" else self.value - self.bound


def watch(home: Home, month: str) -> bool:
    """Returns whether the month was looked at again."""
    partition = Partition(home, DRIFT, month)
    with partition.lock():
        if is_up_to_date(home, month):
            return False
        input_hash, versions = _input_hash(home, month), _versions(home, month)
        with connect(home, **span_of_month(month), horizons_min=home.settings.horizons_min) as db:
            watched = [*_accuracy(db, home, month, versions), *_inputs(db, month, versions)] if versions else []
            partition.write_records(db, [_row(month, each, watched) for each in watched], input_hash)
    return True


def is_up_to_date(home: Home, month: str) -> bool:
    return Partition(home, DRIFT, month).is_up_to_date(_input_hash(home, month))


def _input_hash(home: Home, month: str) -> str:
    versions = _versions(home, month)
    features = _compared_features(month, versions).output_hash if versions else None
    return digest(_compared_metrics(home, month).output_hash, features, [each.name for each in versions.values()])


def _versions(home: Home, month: str) -> dict[str, Version]:
    """For each model, the version that scores the month's last day."""
    return {name: version for name in MODELS for version in versions_for(home, name, days_of(month)[-1:]).values()}


def _compared_metrics(home: Home, month: str) -> PartitionSet:
    recent = PartitionSet.ending(home, METRICS, month, BASELINE_MONTHS)
    return PartitionSet(METRICS, PartitionSet.ending(home, METRICS, shift(month, -12)).partitions + recent.partitions)


def _newest(versions: dict[str, Version]) -> Version:
    return max(versions.values(), key=lambda version: version.name)


def _compared_features(month: str, versions: dict[str, Version]) -> PartitionSet:
    home, split = _newest(versions).home, _newest(versions).split
    last = month_of(split.validate_until)
    learned = PartitionSet.of(home, FEATURES, max(month_of(split.first_day), shift(last, 1 - LEARNED_MONTHS)), last)
    partitions = (*learned.partitions, *PartitionSet.ending(home, FEATURES, month).partitions)
    return PartitionSet(FEATURES, tuple({each.month: each for each in partitions}.values()))


def _accuracy(db: DuckDBPyConnection, home: Home, month: str, versions: dict[str, Version]) -> list[_Watched]:
    """In a model's first month, its AUC is compared with that of its validation days."""
    on_validation = {
        (model, target.prefix + "auc", int(horizon)): auc
        for model, version in versions.items()
        for figures in version.training_figures().values()
        for target in MODELS[model].targets
        for horizon, auc in figures.get(f"validation_{target.prefix}auc", {}).items()
    }
    _compared_metrics(home, month).bind(db)
    variables = {"month": month, "year_before": shift(month, -12), "fewest_flights": FEWEST_FLIGHTS}
    watched = []
    for model, horizon, metric, value, allowance, usual in fetch_rows(db, "training/watched_accuracy", **variables):
        finding = metric.removeprefix(ARRIVAL.prefix)
        about = model if finding == metric else f"{model} on arrivals"
        labels = finding, about, f"{model} {metric} at {horizon} min"
        if finding == "calibration_error":
            detail = f"{about} by {100 * value:.0f} points at {horizon} min"
            watched.append(_Watched(*labels, value, MOST_CALIBRATION_ERROR + allowance, detail))
        elif usual := usual or on_validation.get((model, metric, horizon)):
            detail = f"{about} has an AUC of {value:.2f} at {horizon} min, against {usual:.2f}"
            watched.append(_Watched(*labels, value, usual - MOST_AUC_LOSS - allowance, detail))
    return watched


def _inputs(db: DuckDBPyConnection, month: str, versions: dict[str, Version]) -> list[_Watched]:
    features, split = _compared_features(month, versions), _newest(versions).split
    features.bind(db)
    variables = {"validate_until": split.validate_until, "one_in": 1 + features.rows // SAMPLE_ROWS}
    return [
        _Watched(
            "inputs",
            name,
            f"stability index of {name}",
            index,
            MOST_STABILITY_INDEX + by_chance,
            f"{name} ({index:.2f})",
        )
        for name, index, by_chance in fetch_rows(db, "training/input_drift", **variables)
    ]


def _row(month: str, watched: _Watched, others: list[_Watched]) -> dict[str, Any]:
    """The measures of one finding that are past their bounds share one message."""
    past = [each for each in others if each.finding == watched.finding and each.excess > 0]
    worst = {each.about: each.detail for each in sorted(past, key=lambda each: (each.about, each.excess))}
    message = f"{FINDINGS[watched.finding]}: {'; '.join(worst.values())}" if watched.excess > 0 else None
    figures = {"subject": watched.subject, "value": watched.value, "bound": watched.bound}
    return figures | {"month": month, "is_drifting": watched.excess > 0, "message": message}
