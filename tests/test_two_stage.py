import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from knockon.assets.modelling.rows import OFFERED, training_rows
from knockon.assets.modelling.split import Split, choose_split
from knockon.assets.modelling.versions import Version, versions_for
from knockon.errors import UserError
from knockon.models.calibration import Platt, f_beta_threshold
from knockon.models.evaluation import evaluate, yes_or_no
from knockon.models.inputs import Inputs, folds_of
from knockon.models.two_stage.absorption import airport_carrier_buffers, delay_absorbed, train_stage_one
from knockon.models.two_stage.config import TwoStageConfig
from knockon.models.two_stage.tuning import tune
from tests.support import make_home

QUICK = TwoStageConfig(tuning_trials=0)


def calibration_error(chance, late):
    return evaluate(yes_or_no(chance, late))["calibration_error"]


def days(count, first=date(2024, 9, 1)):
    return [first + timedelta(days=step) for step in range(count)]


@pytest.fixture(scope="module")
def rows(small_home):
    return training_rows(
        small_home, Split(date(2024, 2, 18), date(2024, 3, 9), date(2024, 3, 11), date(2024, 3, 13)), 10**6
    )


def test_the_buffer_and_the_label_on_a_hand_worked_case():
    turns = pa.table(
        {
            "flight_id": [1, 1, 2, 3, 4, 5],
            "origin": ["ATL"] * 5 + ["ORD"],
            "carrier": ["DL"] * 6,
            "sched_turn_min": [60, 60, 50, 600, 45, 400],
            "actual_turn_min": [40, 40, 46, 500, 51, 400],
            "prev_arr_delay_min": [30, 30, 10, 100, -6, 5],
            "dep_delay_min": [10, 10, 6, 0, 0, 5],
        }
    )
    buffers = airport_carrier_buffers(turns)
    assert buffers.to_dict() == {("ATL", "DL"): (20 + 4 - 6) / 3}
    has_label, label = delay_absorbed(turns, buffers)
    assert has_label.tolist() == [True, True, True, True, False, False]
    assert label[has_label].tolist() == [True, True, False, True]


def test_out_of_fold_scores_know_nothing_of_their_own_label(rows):
    """With delays drawn at random, a model that had seen a row could rank it, and an honest one cannot."""
    noise = (rows["flight_id"].to_numpy() % 2).astype(int) * 600 - 300
    rows = rows.set_column(rows.schema.get_field_index("dep_delay_min"), "dep_delay_min", pa.array(noise))
    model, out_of_fold = train_stage_one(rows, QUICK)
    has_label, label = delay_absorbed(rows, airport_carrier_buffers(rows))
    used = has_label & ~np.isnan(out_of_fold)
    assert roc_auc_score(label[used], model.absorb_score(rows)[used]) > 0.8
    assert roc_auc_score(label[used], out_of_fold[used]) < 0.6
    assert not np.isnan(out_of_fold[~has_label]).all()  # or its being null would tell that the inbound was on time


def test_a_flights_horizons_share_a_fold(rows):
    pairs = set(zip(rows["flight_id"].to_pylist(), folds_of(rows), strict=True))
    assert len(pairs) == len(rows["flight_id"].unique())
    assert {fold for _, fold in pairs} == set(range(5))


def test_no_label_is_offered_as_an_input(rows):
    labels = {"dep_delay_min", "prev_arr_delay_min", "actual_turn_min", "sched_turn_min", "is_swapped", "aircraft_day"}
    assert labels <= set(rows.column_names) - set(OFFERED)


def test_mostly_missing_inputs_are_dropped_and_unseen_categories_are_missing():
    table = pa.table(
        {
            "horizon_min": [15, 15, 1440, 1440, 1440],
            "rare": [None, None, 1, 1, 1],
            "near": [1, 2, None, None, None],
            "carrier": list("BABAB"),
        }
    )
    inputs = Inputs.fit(table, ["rare", "near", "carrier"])
    assert inputs.dropped == ["rare"]
    np.testing.assert_array_equal(
        inputs.matrix(pa.table({"near": [None, 3], "carrier": ["B", "Z"]})), [[1, np.nan], [np.nan, 3]]
    )


def test_tuning_caps_its_rows_and_keeps_to_its_time_budget():
    seen, count = [], 5000

    def predict(parameters, chosen, held):
        seen.append(len(chosen) + len(held))
        return np.zeros(len(held))

    def search(seconds):
        config, everything = TwoStageConfig(tuning_trials=3, tuning_seconds=seconds, tuning_rows=1000), np.arange(count)
        return tune(
            predict,
            everything,
            everything % 2 == 0,
            everything % 5,
            lambda trial: {"x": trial.suggest_int("x", 0, 9)},
            {"x": 4},
            config,
        )

    assert (search(60).trials, seen) == (3, [1000] * 15)
    assert search(1e-3).is_cut_short


def test_calibration_undoes_class_weighting():
    rng = np.random.default_rng(0)
    truth, horizon = rng.normal(-2, 1, 40_000), np.repeat([15.0, 60.0], 20_000)
    late, margin = rng.random(40_000) < 1 / (1 + np.exp(-truth)), truth + np.where(horizon == 15, 2, 1)
    assert calibration_error(1 / (1 + np.exp(-margin)), late) > 0.2
    assert calibration_error(Platt.fit(margin, late, horizon).chance(margin, horizon), late) < 0.01


def test_a_higher_beta_lowers_the_threshold():
    chance, late = np.array([0.1, 0.2, 0.3, 0.4, 0.9]), np.array([False, True, False, False, True])
    assert [f_beta_threshold(chance, late, beta) for beta in (0.5, 2)] == [0.9, 0.2]


@pytest.mark.parametrize(
    ("count", "given", "expected"),
    [
        (8, {}, (6, 7)),
        (3, {}, (1, 2)),
        (30, {}, (22, 26)),
        (8, {"train_until": date(2024, 9, 4)}, (4, 5)),
        (8, {"validate_until": date(2024, 9, 8)}, (7, 8)),
    ],
)
def test_the_default_split(count, given, expected):
    split = choose_split(days(count), **given)
    assert (split.train_until.day, split.validate_until.day) == expected


@pytest.mark.parametrize(
    "given",
    [{"train_until": date(2024, 8, 1)}, {"train_until": date(2024, 9, 8)}, {"validate_until": date(2024, 9, 1)}],
)
def test_a_split_with_an_empty_part_is_refused(given):
    with pytest.raises(UserError, match="no day is left"):
        choose_split(days(8), **given)


def test_a_day_is_scored_only_by_a_model_whose_data_ends_before_it(tmp_path):
    home, day = make_home(tmp_path), days(10)
    for name, validate_until, last_day in (("old", 1, 5), ("retrained", 5, 5), ("backfilled", 2, 3)):
        version = Version(home, "two_stage", name)
        version.describe(Split(day[0], day[0], day[validate_until], day[last_day]), QUICK)
        version.put_in_service()
    chosen = versions_for(home, "two_stage", day[:8])
    assert [each in chosen and chosen[each].name for each in day[:8]] == [
        False,
        False,
        "old",
        "backfilled",
        "old",
        "old",
        "retrained",
        "retrained",
    ]


def test_models_import_neither_dagster_nor_duckdb():
    script = """
import importlib, pkgutil, sys, knockon.models
for module in pkgutil.walk_packages(knockon.models.__path__, "knockon.models."):
    importlib.import_module(module.name)
print(sorted(name for name in ("dagster", "duckdb", "knockon.assets", "xgboost") if name in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['xgboost']"
