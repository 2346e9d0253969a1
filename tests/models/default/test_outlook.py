from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import binom, norm

from knockon.models.default.outlook import chance_of_bad_hour, fit_correlations, outlook


def hours_of(p_over_60, p_cancel, size, **more):
    hour = np.arange(len(p_over_60)) // size
    times = [datetime(2024, 1, 1) + timedelta(hours=int(each)) for each in hour]
    keys = {"airport": ["ORD"] * len(hour), "hour_utc": times, "horizon_min": [360] * len(hour)}
    return pa.table(keys | {"p_late": p_over_60, "p_over_60": p_over_60, "p_cancel": p_cancel} | more)


@pytest.mark.parametrize(("size", "needed"), [(1, 1), (5, 1), (6, 2), (10, 2), (41, 9)])
def test_independent_flights_give_the_binomial_tail(size, needed):
    chance = chance_of_bad_hour(np.full(size, 0.15), np.array([0]), np.zeros(1))
    assert chance == pytest.approx([binom.sf(needed - 1, size, 0.15)], abs=1e-5)


def test_flights_that_fail_together_give_what_a_simulation_gives():
    rng, chances = np.random.default_rng(0), np.linspace(0.01, 0.15, 40)
    draws = 0.3**0.5 * rng.normal(size=(100_000, 1)) + 0.7**0.5 * rng.normal(size=(100_000, 40))
    simulated = ((draws < norm.ppf(chances)).sum(axis=1) >= 8).mean()
    together, apart = chance_of_bad_hour(np.tile(chances, 2), np.array([0, 40]), np.array([0.3, 0]))
    assert together == pytest.approx(simulated, abs=0.004)
    assert together > 5 * apart


def test_known_outcomes_count_and_a_cancelled_flight_is_not_late():
    flights = hours_of([0.0] * 5 + [0.5, 0, 0, 0, 0], [0.0] * 5 + [1.0, 0, 0, 0, 0], 5)
    rows = outlook(flights, [[0], [0.2]]).select(["departures", "expected_late", "expected_cancelled", "p_bad_hour"])
    assert [tuple(row.values()) for row in rows.to_pylist()] == [(5, 0, 0, 0), (5, 0, 1, 1)]


@pytest.mark.parametrize("correlation", [0.06, 0.34])
def test_the_fit_finds_how_far_flights_fail_together(correlation):
    rng, chance = np.random.default_rng(1), np.full(4000 * 20, 0.06)
    draws = correlation**0.5 * rng.normal(size=4000).repeat(20) + (1 - correlation) ** 0.5 * rng.normal(
        size=len(chance)
    )
    _, [fitted] = fit_correlations(hours_of(chance, 0 * chance, 20, has_failed=draws < norm.ppf(chance)))
    assert fitted == pytest.approx(correlation, abs=0.07)
