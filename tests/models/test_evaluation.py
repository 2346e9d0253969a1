import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from knockon.models.evaluation import BINARY, binary_rows, estimate, evaluate, paired_test
from knockon.models.target import DEPARTURE


@given(
    st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=2).filter(
        lambda rows: len({late for _, late in rows}) == 2
    )
)
def test_ranking_metrics_agree_with_scikit_learn_even_with_ties(rows):
    chance, late = np.array([tenths / 10 for tenths, _ in rows]), np.array([late for _, late in rows])
    found = evaluate(binary_rows(chance, late), BINARY)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(late, chance))
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(late, chance))


def test_errors_and_coverage_on_a_hand_worked_case():
    rows = {"delay_min": [0, 10, 50], "delay_p50_min": [0, 4, 20], "delay_mean_min": [0, 10, 20]}
    found = evaluate(pa.table(rows | {"delay_p10_min": [0.5, 11, 0], "delay_p90_min": [9, 20, 50]}), DEPARTURE)
    assert [found[name] for name in ("mae", "rmse", "r2", "interval_coverage")] == pytest.approx(
        [12, 300**0.5, 1 - 900 / 1400, 2 / 3]
    )


def errors(values, days):
    size = len(values)
    return pa.table({"delay_min": values, "delay_p50_min": np.zeros(size), "day": days, "aircraft": np.arange(size)})


def test_an_interval_is_as_wide_as_whole_days_make_it():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(40), 500)
    levels = rng.normal(50, 10, 40)
    found = estimate(errors(levels[day], day), DEPARTURE)["mae"]
    assert found.low < found.value < found.high
    assert found.high - found.low == pytest.approx(2 * 1.96 * levels.std() / 40**0.5, rel=0.25)
    by_aircraft = estimate(errors(levels[day], day % 3), DEPARTURE)["mae"]
    assert by_aircraft.high - by_aircraft.low < (found.high - found.low) / 5


def test_the_paired_test_finds_a_small_steady_gain_and_not_a_lucky_one():
    rng, day = np.random.default_rng(1), np.repeat(np.arange(30), 100)
    base, noise = rng.normal(50, 10, 30)[day], rng.normal(0, 5, 30)
    steady, lucky = (
        paired_test(errors(base + gain, day), errors(base, day), DEPARTURE)["mae"]
        for gain in (rng.normal(-0.2, 1, len(day)), (noise - noise.mean() - 0.2)[day])
    )
    assert steady[0].high < 0
    assert steady[1] < 0.001
    assert lucky[0].low < 0 < lucky[0].high
    assert lucky[1] > 0.5
