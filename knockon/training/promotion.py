"""A new version replaces the current one only if it is no worse on recent days."""

from datetime import date
from itertools import groupby, product
from statistics import fmean

import pyarrow as pa
import pyarrow.compute as pc

from knockon.errors import DamagedError
from knockon.models.evaluation import evaluate
from knockon.months import month_of
from knockon.progress import log
from knockon.training.case_index import index_all_months
from knockon.training.model_spec import ModelSpec, ScoringJob
from knockon.training.outcomes import with_outcomes
from knockon.training.split import Split, stored_days
from knockon.training.versions import Version

RECENT_DAYS = 7
METRIC_SIGNS = {"auc": 1, "mae": -1}  # 1 where higher is better
# With more figures to compare, chance alone would too often make one worse. So those of a further target, such as the
# arrival, count as worse only by more than this share.
OTHER_TARGETS_TOLERANCE = 0.005


def promote_if_no_worse(model: ModelSpec, version: Version, split: Split) -> str:
    """Put the version in service or set it aside, and return which. One that was set aside before stays so."""
    version.write_metadata(split, model.settings(version.home), model.earliest_cutoff(version.home, split))
    if not version.why_set_aside:
        current = version.scorer_of_next_day()
        if current is None or current == version or not (regression := _find_regression(model, version, current)):
            version.put_in_service()
            if not (last_day := version.last_day_in_service()):
                return "in service"
            log(
                f"Note: {model.name} {version.name} scores only up to {last_day}. Later days, and live forecasts, stay "
                f"with the version that has newer data. `knockon restore {model.name} {version.name}` overrules that"
            )
            return f"in service until {last_day}"
        version.set_aside(regression)
    verdict = f"set aside: {version.why_set_aside}"
    log(f"Note: {model.name} {version.name} is {verdict}. `knockon restore {model.name} {version.name}` overrules that")
    return verdict


def _find_regression(model: ModelSpec, version: Version, current: Version) -> str | None:
    """How the version does worse, on its last validation days that the current one was not trained on either."""
    try:
        current.require_intact()
    except DamagedError:
        _set_aside_damaged(version, current)
        return None
    first, last = version.split.validation_days
    validation = [day for day in stored_days(version.home, month_of(first), month_of(last)) if first <= day <= last]
    unseen = [day for day in validation if day > current.split.validate_until]
    days = (unseen or [day for day in validation if day > current.split.train_until])[-RECENT_DAYS:]
    log(f"Comparing {model.name} {version.name} with {current.name} on {days[0]} to {days[-1]}")
    new = _accuracy(model, version, days)
    try:
        old = _accuracy(model, current, days)
    except DamagedError:
        # The new version has just read the same tables, so the damage is in the current one's own files.
        _set_aside_damaged(version, current)
        return None
    worse = []
    for target, (metric, sign) in product(model.targets, METRIC_SIGNS.items()):
        name, tolerance = target.prefix + metric, 0 if target is model.target else OTHER_TARGETS_TOLERANCE
        if name in new and name in old and sign * (old[name] - new[name]) > tolerance * old[name]:
            worse.append(f"{name} {new[name]:.4f} against {old[name]:.4f}")
    return f"worse than {current.name} on {days[0]} to {days[-1]} ({', '.join(worse)})" if worse else None


def _set_aside_damaged(version: Version, current: Version) -> None:
    log(f"Note: {current.model} {current.name} is damaged, so {version.name} takes its place")
    current.set_aside("its files are damaged")


def _accuracy(model: ModelSpec, version: Version, days: list[date]) -> dict[str, float]:
    """The headline metrics, as means over the horizons."""
    index_all_months(model, version)
    jobs = [ScoringJob(version.home, version, model.target, month, [*some]) for month, some in groupby(days, month_of)]
    forecasts = pa.concat_tables(predictions for job in jobs for predictions, *_ in model.predict(job))
    accuracy: dict[str, float] = {}
    for target in model.targets:
        [(_, scored)] = with_outcomes(version.home, target, (days[0], days[-1]), [(version.name, forecasts)])
        headline = scored.filter(pc.field("is_headline"))
        by_horizon = [
            evaluate(headline.filter(pc.field("horizon_min") == horizon), target)
            for horizon in headline["horizon_min"].unique().to_pylist()
        ]
        measured = [name for name in METRIC_SIGNS if by_horizon and all(name in metrics for metrics in by_horizon)]
        accuracy |= {target.prefix + name: fmean(metrics[name] for metrics in by_horizon) for name in measured}
    return accuracy
