from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from knockon.models.target import DEPARTURE
from knockon.models.two_stage.absorption import airport_carrier_buffers, delay_absorbed, train_stage_one
from knockon.models.two_stage.comparison import confusion
from knockon.models.two_stage.config import TwoStageConfig
from knockon.models.two_stage.tuning import tune
from knockon.training.datasets import labelled_rows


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


QUICK = TwoStageConfig(tuning_trials=0)


@pytest.fixture(scope="module")
def rows(small_home):
    return labelled_rows(small_home, DEPARTURE, (date(2024, 2, 18), date(2024, 3, 9)), 10**6)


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

    assert (search(60).trials) == (3)
    assert (seen) == ([1000] * 15)
    assert search(1e-3).is_cut_short
