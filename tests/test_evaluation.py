import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from knockon.assets.modelling.comparison import compare
from knockon.assets.modelling.measuring import measure
from knockon.assets.modelling.replication import replicate
from knockon.assets.modelling.versions import latest_version
from knockon.assets.resources import warnings_in
from knockon.assets.schema import DRIFT, FEATURES, PREDICTIONS
from knockon.assets.storage.engine import connect, scan
from knockon.assets.storage.partitions import Partition
from knockon.models.evaluation import estimate, evaluate, paired_test, yes_or_no
from knockon.models.two_stage.comparison import confusion
from tests.support import copy_of, make_home, published, stored


@given(
    st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=2).filter(
        lambda rows: len({late for _, late in rows}) == 2
    )
)
def test_ranking_metrics_agree_with_scikit_learn_even_with_ties(rows):
    chance, late = np.array([tenths / 10 for tenths, _ in rows]), np.array([late for _, late in rows])
    found = evaluate(yes_or_no(chance, late))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(late, chance))
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(late, chance))


def test_errors_and_coverage_on_a_hand_worked_case():
    rows = {"dep_delay_min": [0, 10, 50], "delay_p50_min": [0, 4, 20], "delay_mean_min": [0, 10, 20]}
    found = evaluate(pa.table(rows | {"delay_p10_min": [0.5, 11, 0], "delay_p90_min": [9, 20, 50]}))
    assert [found[name] for name in ("mae", "rmse", "r2", "interval_coverage")] == pytest.approx(
        [12, 300**0.5, 1 - 900 / 1400, 2 / 3]
    )


def errors(values, days):
    size = len(values)
    return pa.table(
        {"dep_delay_min": values, "delay_p50_min": np.zeros(size), "day": days, "aircraft": np.arange(size)}
    )


def test_an_interval_is_as_wide_as_whole_days_make_it():
    rng, day = np.random.default_rng(0), np.repeat(np.arange(40), 500)
    levels = rng.normal(50, 10, 40)
    found = estimate(errors(levels[day], day))["mae"]
    assert found.low < found.value < found.high
    assert found.high - found.low == pytest.approx(2 * 1.96 * levels.std() / 40**0.5, rel=0.25)
    by_aircraft = estimate(errors(levels[day], day % 3))["mae"]
    assert by_aircraft.high - by_aircraft.low < (found.high - found.low) / 5


def test_the_paired_test_finds_a_small_steady_gain_and_not_a_lucky_one():
    rng, day = np.random.default_rng(1), np.repeat(np.arange(30), 100)
    base, luck = rng.normal(50, 10, 30)[day], rng.normal(0, 5, 30)
    steady, lucky = (
        paired_test(errors(base + gain, day), errors(base, day))["mae"]
        for gain in (rng.normal(-0.2, 1, len(day)), (luck - luck.mean() - 0.2)[day])
    )
    assert (steady[0].high < 0, steady[1] < 0.001) == (True, True)
    assert (lucky[0].low < 0 < lucky[0].high, lucky[1] > 0.5) == (True, True)


def test_a_confusion_matrix_on_a_hand_worked_case():
    found = confusion(np.array([1, 1, 1, 0, 0], bool), np.array([1, 0, 0, 0, 1], bool))
    assert [found[f"{truth}_{kind}"] for truth in ("true", "false") for kind in ("positives", "negatives")] == [
        1,
        1,
        2,
        1,
    ]
    assert [found[name] for name in ("precision_yes", "recall_yes", "f1_yes", "recall_no")] == pytest.approx(
        [1 / 3, 0.5, 0.4, 1 / 3]
    )


def test_slices_add_up_to_their_wholes(trained_home):
    sizes = dict(
        published(
            trained_home,
            "select split_part(slice, '=', 1), sum(flights) from metrics where metric = 'brier' "
            "and horizon_min = 60 group by 1",
        )
    )
    assert sizes["carrier"] == sizes["airport"] == sizes["period"] == sizes["headline"]
    assert sizes["headline"] < sizes["rotation"] == sizes["all"] <= sizes["cancellation"]
    assert published(trained_home, "select sum(share) from importances") == [(pytest.approx(1),)]


def test_the_check_warns_when_inputs_or_accuracy_drift(trained_home, tmp_path, monkeypatch):
    monkeypatch.setattr("knockon.assets.modelling.drift.FEWEST_FLIGHTS", 100)
    home = copy_of(trained_home, tmp_path / "home")
    changes = (
        (Partition(home, FEATURES, "2024-03"), "if(day(flight_date) > 9, null, prev1_gap_min) as prev1_gap_min"),
        (Partition(home, PREDICTIONS, "2024-03", "default"), "1 - p_late as p_late"),
    )
    for partition, change in changes:
        with connect(home) as db:
            partition.write(db, f"select * replace ({change}) from ({scan([partition.path])})", "changed")
    measure(home, "2024-03")
    check, before = (warnings_in(each, DRIFT, "steady", ["2024-03"]).description or "" for each in (home, trained_home))
    for subject in ("stability index of prev1_gap_min", "default auc at 15 min", "default calibration_error at 60 min"):
        assert (subject in check, subject in before) == (True, False)


def test_the_absorbscore_papers_tables_and_its_replication(trained_home, tmp_path):
    home = make_home(
        copy_of(trained_home, tmp_path / "home").root, "[two_stage]\ntuning_trials = 0\nstage_one_rows = 1000"
    )
    split = latest_version(home, "default").split
    compare(home, "absorbscore", split)
    aucs = dict(stored(home, "select contender, value from model_comparison where metric = 'auc' and horizon_min = 15"))
    assert aucs.keys() == {"logistic_regression", "decision_tree", "random_forest", "xgboost", "two_stage"}
    assert min(aucs.values()) > 0.5
    counted = "true_positives + true_negatives + false_positives + false_negatives"
    [(tested,)] = stored(home, "select count(*) from flights where flight_date > '2024-03-09' and not is_cancelled")
    assert (
        stored(home, f"select {counted} from thresholds where (contender, horizon_min) = ('two_stage', 60)")
        == [(tested,)] * 2
    )

    replicate(home, "absorbscore", split)
    query = "select published_value, hindsight_value != point_in_time_value, point_in_time_value > 0.5 from replication"
    assert stored(home, f"{query} where (contender, metric) = ('two_stage', 'auc')") == [(0.898, True, True)]
    assert stored(home, "select distinct model from predictions") == [("default",)]
