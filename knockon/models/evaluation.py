"""Accuracy of a set of forecasts against what happened.

Flights are not independent, so intervals come from resampling whole days or aircraft. Every metric is a function of
sums over flights. Each group is summed once, and a resample is then only a weighted sum of the groups.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from knockon.models.inputs import EXTREME_MIN, LATE_MIN, Flags, Floats, Indices, numbers

CALIBRATION_BINS = 20
RESAMPLES = 200
FEWEST_DAYS = 14  # with fewer, aircraft are resampled instead
MOST_GROUPS = 100  # aircraft are dealt into this many groups, each kept whole
RESAMPLED_RANKS = 400  # chances are ranked this finely for an interval; the value itself uses every rank
TAILS = {"p_over_60": 60, "p_over_180": EXTREME_MIN}

Sums = dict[str, Any]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None


def evaluate(rows: pa.Table) -> dict[str, float]:
    """Each metric that the forecasts allow. `rows` has some columns of predictions, and `dep_delay_min`."""
    if rows.num_rows == 0:
        return {}
    metrics = _metrics(_sums(rows, np.zeros(rows.num_rows, int), 1, rows.num_rows))
    return {name: float(value[0]) for name, value in metrics.items() if np.isfinite(value[0])}


def estimate(rows: pa.Table) -> dict[str, Estimate]:
    """The same with intervals. `rows` also has `day` and `aircraft`, as integers."""
    values = evaluate(rows)
    draws = _resampled(rows) if values else {}
    return {name: Estimate(value, *_interval(draws.get(name))) for name, value in values.items()}


def paired_test(rows: pa.Table, other: pa.Table) -> dict[str, tuple[Estimate, float | None]]:
    """For two forecasts of the same flights: each metric's difference, and its two-sided p-value.

    Both are measured on the same resamples, whose spread is the standard error in a t-test over the groups.
    """
    from scipy.stats import t

    values, other_values, draws, other_draws = evaluate(rows), evaluate(other), _resampled(rows), _resampled(other)
    freedom, tests = _groups(rows)[1] - 1, {}
    for name in values.keys() & other_values.keys() & draws.keys():
        difference, spread = values[name] - other_values[name], draws[name] - other_draws[name]
        error = np.nanstd(spread) if np.isfinite(spread).any() else 0
        p_value = float(2 * t.sf(abs(difference) / error, freedom)) if error > 0 else None
        tests[name] = Estimate(difference, *_interval(spread)), p_value
    return tests


def _groups(rows: pa.Table) -> tuple[Indices, int]:
    found, group = np.unique(rows["day"].to_numpy(), return_inverse=True)
    if len(found) < FEWEST_DAYS:
        found, group = np.unique(rows["aircraft"].to_numpy() % MOST_GROUPS, return_inverse=True)
    return group, len(found)


def _resampled(rows: pa.Table) -> Sums:
    group, count = _groups(rows)
    if count < 2:
        return {}
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
    return _metrics({name: weights @ sums for name, sums in _sums(rows, group, count, RESAMPLED_RANKS).items()})


def _interval(draws: Floats | None) -> list[float]:
    if draws is None or not np.isfinite(draws).all():
        return []
    return list(np.percentile(draws, [2.5, 97.5]).round(8).tolist())


def _sums(rows: pa.Table, group: Indices, groups: int, most_ranks: int) -> Sums:
    """Arrays of [groups], or of [groups, ranks] from the lowest chance to the highest."""
    given = {
        name: values
        for name in rows.column_names
        if name.startswith(("p_", "delay_", "is_late_predicted"))
        and not np.isnan(values := numbers(rows, name).astype(float)).any()
    }
    delay = numbers(rows, "dep_delay_min").astype(float)
    late = delay > LATE_MIN
    sums = {name: np.bincount(group, term, groups) for name, term in _terms(given, delay, late).items()}
    if "p_late" in given:
        chances, rank = np.unique(given["p_late"], return_inverse=True)
        if len(chances) > most_ranks:
            rank = (np.cumsum(counts := np.bincount(rank)) - counts)[rank] * most_ranks // len(rank)
        ranks = rank.max() + 1
        for name, term in (("ranked", None), ("ranked_late", late), ("ranked_chance", given["p_late"])):
            sums[name] = np.bincount(group * ranks + rank, term, groups * ranks).reshape(groups, ranks).astype(float)
    return sums


def _terms(given: Mapping[str, Floats], delay: Floats, late: Flags) -> Sums:
    """What each flight adds. A term that is named after a metric is simply averaged."""
    terms: Sums = {"_flights": np.ones(len(late)), "late_share": late}
    if "p_late" in given:
        terms["brier"] = (given["p_late"] - late) ** 2
    for name, minutes in TAILS.items():
        if name in given:
            terms[f"bias_over_{minutes}"] = given[name] - (delay > minutes)
            terms[f"brier_over_{minutes}"] = terms[f"bias_over_{minutes}"] ** 2
    if "is_late_predicted" in given:
        flagged = given["is_late_predicted"]
        terms |= {"accuracy": flagged == late, "_flagged": flagged, "_hits": flagged * late}
    if "delay_p50_min" in given:
        terms["mae"] = abs(delay - given["delay_p50_min"])
    if "delay_p10_min" in given:
        # Delays are reported in whole minutes.
        terms["interval_coverage"] = (delay >= given["delay_p10_min"] - 0.5) & (delay <= given["delay_p90_min"] + 0.5)
    if "delay_mean_min" in given:
        terms |= {"_squared_error": (delay - given["delay_mean_min"]) ** 2, "_delay": delay, "_square": delay**2}
    return terms


def _metrics(sums: Sums) -> Sums:
    with np.errstate(all="ignore"):
        mean = {name: total / sums["_flights"] for name, total in sums.items() if total.ndim == 1}
        metrics: Sums = {name: value for name, value in mean.items() if not name.startswith("_")}
        if "_hits" in mean:
            metrics["precision"], metrics["recall"] = (
                mean["_hits"] / mean[name] for name in ("_flagged", "late_share")
            )
            metrics["f1"] = 2 * mean["_hits"] / (mean["_flagged"] + mean["late_share"])
        if "_squared_error" in mean:
            metrics["rmse"] = np.sqrt(mean["_squared_error"])
            metrics["r2"] = 1 - mean["_squared_error"] / (mean["_square"] - mean["_delay"] ** 2).round(9)
        if "ranked" in sums:
            metrics |= _of_ranks(sums["ranked"], sums["ranked_late"], sums["ranked_chance"])
    return metrics


def _of_ranks(flights: Floats, late: Floats, chance: Floats) -> Sums:
    punctual, total, total_late = flights - late, flights.sum(axis=1), late.sum(axis=1)
    beaten = punctual.cumsum(axis=1) - punctual / 2
    late_above, above = (counts[:, ::-1].cumsum(axis=1)[:, ::-1] for counts in (late, flights))
    # The mean gap between forecast and observed rates, over bins of equal size.
    bins = np.minimum((total[:, None] - above) * CALIBRATION_BINS // total[:, None], CALIBRATION_BINS - 1).astype(int)
    bins += CALIBRATION_BINS * np.arange(len(total))[:, None]
    gaps = np.bincount(bins.ravel(), (late - chance).ravel(), CALIBRATION_BINS * len(total))
    return {
        "auc": (late * beaten).sum(axis=1) / (total_late * (total - total_late)),
        "average_precision": (late * late_above / np.maximum(above, 1)).sum(axis=1) / total_late,
        "calibration_error": abs(gaps).reshape(len(total), -1).sum(axis=1) / total,
    }


def yes_or_no(chance: Floats, outcome: Flags) -> pa.Table:
    """Any other forecast of an event, such as a cancellation, as rows that can be evaluated."""
    return pa.table({"p_late": chance, "dep_delay_min": np.where(outcome, LATE_MIN + 1, 0)})
