"""From the forecasts of single flights to the outlook for an airport's hour.

Flights at one airport fail together. So each one's outcome is taken to come partly from a shock that the whole hour
shares, and partly from its own luck: a Gaussian copula with one factor. That leaves each flight's own chance as it is.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtr, ndtri

from knockon.models.inputs import Floats, Indices, numbers
from knockon.rules import BAD_HOUR_ONE_IN, FEWEST_OUTLOOK_DEPARTURES

Correlations = Sequence[Sequence[float]]  # some lead times, and the correlation at each

PRIOR_CORRELATION, PRIOR_DAYS = 0.15, 10
UNFITTED: Correlations = ((0,), (PRIOR_CORRELATION,))
CANDIDATES = np.arange(0.02, 0.5, 0.04)
SHOCKS = np.linspace(-4, 4, 33, dtype=np.float32)
SHOCK_WEIGHTS = np.exp(-(SHOCKS**2) / 2) / np.exp(-(SHOCKS**2) / 2).sum()
KEYS = ("airport", "hour_utc", "horizon_min")


def outlook(flights: pa.Table, correlations: Correlations) -> pa.Table:
    """One row for each airport, hour and lead time.

    `flights` has the KEYS, `p_late`, `p_over_60` and `p_cancel`. Those are 0 or 1 where the outcome is known.
    """
    flights, starts = _by_hour(flights)
    hours, cancelled = flights.select(KEYS).take(starts), numbers(flights, "p_cancel").astype(float)
    correlation = np.interp(numbers(hours, "horizon_min"), correlations[0], correlations[1])
    figures = {
        "departures": np.diff(starts, append=len(flights)),
        "expected_late": np.add.reduceat((1 - cancelled) * numbers(flights, "p_late"), starts),
        "expected_cancelled": np.add.reduceat(cancelled, starts),
        "p_bad_hour": chance_of_bad_hour(_chance_of_failing(flights), starts, correlation),
    }
    return pa.table({name: hours[name] for name in KEYS} | figures)


def fit_correlations(flights: pa.Table) -> Correlations:
    """At each lead time, that with the least log loss. A few days' weather is no rule, so it is shrunk to the prior.

    `flights` is as for `outlook`, with `has_failed` too.
    """
    horizons, fitted = np.unique(flights["horizon_min"]).tolist(), []
    for horizon in horizons:
        rows, starts = _by_hour(flights.filter(pc.field("horizon_min") == horizon))
        sizes, chances = np.diff(starts, append=len(rows)), _chance_of_failing(rows)
        is_bad = np.add.reduceat(numbers(rows, "has_failed"), starts) * BAD_HOUR_ONE_IN >= sizes
        is_used, losses = sizes >= FEWEST_OUTLOOK_DEPARTURES, []
        for correlation in CANDIDATES:
            chance = chance_of_bad_hour(chances, starts, np.full(len(starts), correlation))
            losses.append(-np.log(np.where(is_bad, chance, 1 - chance).clip(min=1e-6))[is_used].sum())
        days = len(np.unique(rows["hour_utc"].to_numpy()[starts[is_used]].astype("datetime64[D]")))
        fitted.append(float(np.average([CANDIDATES[np.argmin(losses)], PRIOR_CORRELATION], weights=[days, PRIOR_DAYS])))
    return [horizons, fitted] if horizons else UNFITTED


def chance_of_bad_hour(chances: Floats, starts: Indices, correlation: Floats) -> Floats:
    """Given the shock, flights are independent, so the chances of each count of failures build up flight by flight."""
    sizes, thresholds = np.diff(starts, append=len(chances)), ndtri(chances).astype(np.float32)
    result = np.empty(len(starts))
    for size in np.unique(sizes):
        hours = np.flatnonzero(sizes == size)
        shared = correlation[hours, None].astype(np.float32)
        counts = np.zeros((-(-size // BAD_HOUR_ONE_IN), len(hours), len(SHOCKS)), np.float32)  # of too few failures
        counts[0] = 1
        for place in range(size):
            fails = ndtr((thresholds[starts[hours] + place, None] + np.sqrt(shared) * SHOCKS) / np.sqrt(1 - shared))
            moved = counts * fails
            counts -= moved
            counts[1:] += moved[:-1]
        result[hours] = (1 - counts.sum(axis=0)) @ SHOCK_WEIGHTS
    return np.asarray(result.clip(0, 1).round(6))


def _by_hour(flights: pa.Table) -> tuple[pa.Table, Indices]:
    """The flights in order of their hours, and where each hour starts."""
    flights = flights.sort_by([(name, "ascending") for name in KEYS])
    is_first = np.arange(len(flights)) == 0
    for name in KEYS:
        is_first[1:] |= np.asarray(pc.not_equal(flights[name][1:], flights[name][:-1]), bool)
    return flights, np.flatnonzero(is_first)


def _chance_of_failing(flights: pa.Table) -> Floats:
    """Of being cancelled, or else leaving over an hour late."""
    cancelled = numbers(flights, "p_cancel").astype(float)
    return np.asarray((cancelled + (1 - cancelled) * numbers(flights, "p_over_60")).clip(0, 1))


def hourly_rows(flights: pa.Table, horizon_min: pa.ChunkedArray, forecast: pa.Table | dict[str, Floats]) -> pa.Table:
    """Some flights' forecasts, as `outlook` takes them."""
    hour = pc.floor_temporal(flights["sched_dep_utc"], unit="hour")
    keys = {"airport": flights["origin"].cast(pa.string()), "hour_utc": hour, "horizon_min": horizon_min}
    return pa.table(keys | {name: forecast[name] for name in ("p_late", "p_over_60", "p_cancel")})


def lead_of_hour(flights: pa.Table, moment: pa.Scalar | pa.ChunkedArray) -> pa.ChunkedArray:
    """Minutes from the moment to the start of the hour in which each flight is due out."""
    return pc.minutes_between(moment, pc.floor_temporal(flights["sched_dep_utc"], unit="hour"))
