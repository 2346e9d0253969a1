"""The accuracy of a set of forecasts against what happened.

Flights are not independent, so intervals come from resampling whole days or whole aircraft. Every metric is a function
of sums over flights. Each group is therefore summed once, and a resample is only a weighted sum of the groups.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.models.inputs import Flags, Floats, Indices, numbers
from knockon.models.target import LONG_DELAYS_MIN, PERCENTILES, Target, delay_of

CALIBRATION_BINS = 20
RESAMPLES = 200
FEWEST_DAYS = 14  # with fewer, aircraft are resampled instead
MOST_GROUPS = 100  # aircraft are divided among this many groups
RESAMPLED_RANKS = 400  # an interval sorts the chances into this many ranks; the value itself uses every rank

# Any forecast of a yes or a no, such as a cancellation, is evaluated as a delay that is 1 or 0.
BINARY = Target(delay_column="", time_column="", late_above_min=0)

Sums = dict[str, Any]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None


def binary_rows(chance: Floats, outcome: Flags) -> pa.Table:
    return pa.table({BINARY.p_late: chance, "delay_min": outcome.astype(int)})


def evaluate(rows: pa.Table, target: Target) -> dict[str, float]:
    """Each metric that the forecasts allow. `rows` has some of the columns of predictions, and `delay_min`."""
    if rows.num_rows == 0:
        return {}
    metrics = _metrics(_sums(rows, target, np.zeros(rows.num_rows, int), 1, rows.num_rows))
    return {name: float(value[0]) for name, value in metrics.items() if np.isfinite(value[0])}


def estimate(rows: pa.Table, target: Target) -> dict[str, Estimate]:
    """The same with intervals. `rows` also has `day` and `aircraft`, as integers."""
    values = evaluate(rows, target)
    resamples = _resampled(rows, target) if values else {}
    return {name: Estimate(value, *_interval(resamples.get(name))) for name, value in values.items()}


def paired_test(rows: pa.Table, other: pa.Table, target: Target) -> dict[str, tuple[Estimate, float | None]]:
    """For two forecasts of the same flights: each metric's difference, and its two-sided p-value.

    Both are measured on the same resamples, whose spread is the standard error in a t-test over the groups.
    """
    from scipy.stats import t

    values, other_values = evaluate(rows, target), evaluate(other, target)
    resamples, other_resamples = _resampled(rows, target), _resampled(other, target)
    degrees_of_freedom, tests = _groups(rows)[1] - 1, {}
    for name in values.keys() & other_values.keys() & resamples.keys():
        difference, differences = values[name] - other_values[name], resamples[name] - other_resamples[name]
        error = np.nanstd(differences) if np.isfinite(differences).any() else 0
        p_value = float(2 * t.sf(abs(difference) / error, degrees_of_freedom)) if error > 0 else None
        tests[name] = Estimate(difference, *_interval(differences)), p_value
    return tests


def paired_test_columns(rows: pa.Table, other: pa.Table, target: Target, against: str) -> dict[str, dict[str, Any]]:
    """The same as the columns of a table, by metric. `against` names the other forecast."""
    return {
        metric: {"against": against, "p_value": p_value}
        | {"difference": gap.value, "difference_low": gap.low, "difference_high": gap.high}
        for metric, (gap, p_value) in paired_test(rows, other, target).items()
    }


def _groups(rows: pa.Table) -> tuple[Indices, int]:
    """Each row's group for resampling, and the number of groups."""
    distinct, group = np.unique(rows["day"].to_numpy(), return_inverse=True)
    if len(distinct) < FEWEST_DAYS:
        distinct, group = np.unique(rows["aircraft"].to_numpy() % MOST_GROUPS, return_inverse=True)
    return group, len(distinct)


def _resampled(rows: pa.Table, target: Target) -> Sums:
    group, count = _groups(rows)
    if count < 2:
        return {}
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
    return _metrics({name: weights @ sums for name, sums in _sums(rows, target, group, count, RESAMPLED_RANKS).items()})


def _interval(resamples: Floats | None) -> list[float]:
    if resamples is None or not np.isfinite(resamples).all():
        return []
    return list(np.percentile(resamples, [2.5, 97.5]).round(8).tolist())


def _forecast(rows: pa.Table, name: str) -> Floats | None:
    """A column of forecasts, or None unless every row has one."""
    if name not in rows.column_names or np.isnan(values := numbers(rows, name).astype(float)).any():
        return None
    return values


def _sums(rows: pa.Table, target: Target, group: Indices, groups: int, most_ranks: int) -> Sums:
    """Arrays of [groups], or of [groups, ranks] from the lowest chance to the highest."""
    late, p_late = target.is_late(rows), _forecast(rows, target.p_late)
    sums: Sums = {name: np.bincount(group, term, groups) for name, term in _terms(rows, target, late).items()}
    if p_late is not None:
        sums["brier"] = np.bincount(group, (p_late - late) ** 2, groups)
        distinct, rank = np.unique(p_late, return_inverse=True)
        if len(distinct) > most_ranks:
            counts = np.bincount(rank)
            rank = (np.cumsum(counts) - counts)[rank] * most_ranks // len(rank)
        ranks = rank.max() + 1
        for name, term in (("ranked", None), ("ranked_late", late), ("ranked_chance", p_late)):
            sums[name] = np.bincount(group * ranks + rank, term, groups * ranks).reshape(groups, ranks).astype(float)
    return sums


def _terms(rows: pa.Table, target: Target, late: Flags) -> Sums:
    """What each flight adds to the sums. The mean of a term is a metric, unless its name starts with an underscore."""
    delay = delay_of(rows).astype(float)
    terms: Sums = {"_flights": np.ones(len(late)), "late_share": late}
    for minutes in LONG_DELAYS_MIN:
        if (chance := _forecast(rows, target.p_over(minutes))) is not None:
            terms[f"bias_over_{minutes}"] = chance - (delay > minutes)
            terms[f"brier_over_{minutes}"] = terms[f"bias_over_{minutes}"] ** 2
    if (flagged := _forecast(rows, target.is_late_predicted)) is not None:
        terms |= {"accuracy": flagged == late, "_flagged": flagged, "_hits": flagged * late}
    low, median, high = (_forecast(rows, target.percentile(rank)) for rank in PERCENTILES)
    if median is not None:
        terms |= {"mae": abs(delay - median), "_late_error": abs(delay - median) * late}
    if low is not None and high is not None:
        # Delays are reported in whole minutes.
        terms["interval_coverage"] = (delay >= low - 0.5) & (delay <= high + 0.5)
    if (mean := _forecast(rows, target.mean)) is not None:
        terms |= {"_squared_error": (delay - mean) ** 2, "_delay": delay, "_square": delay**2}
    return terms


def _metrics(sums: Sums) -> Sums:
    with np.errstate(all="ignore"):
        mean = {name: total / sums["_flights"] for name, total in sums.items() if total.ndim == 1}
        metrics: Sums = {name: value for name, value in mean.items() if not name.startswith("_")}
        if "_hits" in mean:
            metrics["precision"] = mean["_hits"] / mean["_flagged"]
            metrics["recall"] = mean["_hits"] / mean["late_share"]
            metrics["f1"] = 2 * mean["_hits"] / (mean["_flagged"] + mean["late_share"])
        if "_late_error" in mean:
            metrics["mae_when_late"] = mean["_late_error"] / mean["late_share"]
        if "_squared_error" in mean:
            metrics["rmse"] = np.sqrt(mean["_squared_error"])
            metrics["r2"] = 1 - mean["_squared_error"] / (mean["_square"] - mean["_delay"] ** 2).round(9)
        if "ranked" in sums:
            metrics |= _ranking_metrics(sums["ranked"], sums["ranked_late"], sums["ranked_chance"])
    return metrics


def _ranking_metrics(flights: Floats, late: Floats, chance: Floats) -> Sums:
    punctual, total, total_late = flights - late, flights.sum(axis=1), late.sum(axis=1)
    punctual_below = punctual.cumsum(axis=1) - punctual / 2  # a tie counts as half
    late_above, above = (counts[:, ::-1].cumsum(axis=1)[:, ::-1] for counts in (late, flights))
    # The calibration error is the mean gap between forecast and observed rates, over bins of equal size.
    bins = np.minimum((total[:, None] - above) * CALIBRATION_BINS // total[:, None], CALIBRATION_BINS - 1).astype(int)
    bins += CALIBRATION_BINS * np.arange(len(total))[:, None]
    gaps = np.bincount(bins.ravel(), (late - chance).ravel(), CALIBRATION_BINS * len(total))
    return {
        "auc": (late * punctual_below).sum(axis=1) / (total_late * (total - total_late)),
        "average_precision": (late * late_above / np.maximum(above, 1)).sum(axis=1) / total_late,
        "calibration_error": abs(gaps).reshape(len(total), -1).sum(axis=1) / total,
    }
