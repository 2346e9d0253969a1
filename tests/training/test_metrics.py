import re

import pytest

from knockon.schema import FEATURES, PREDICTIONS
from knockon.schema.evaluation import METRICS
from knockon.storage.database import connect, scan
from knockon.storage.partitions import Partition
from knockon.training.drift import watch
from knockon.training.metrics import measure
from tests.support import copy_of, published, stored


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
    monkeypatch.setattr("knockon.training.drift.FEWEST_FLIGHTS", 100)
    home = copy_of(trained_home, tmp_path / "home")
    changes = (
        (Partition(home, FEATURES, "2024-03"), "if(day(flight_date) > 9, null, prev1_gap_min) as prev1_gap_min"),
        (Partition(home, PREDICTIONS, "2024-03", "default"), "1 - p_late as p_late, 1 - p_arr_late as p_arr_late"),
    )
    for partition, change in changes:
        with connect(home) as db:
            partition.write(db, f"select * replace ({change}) from ({scan([partition.path])})", "changed")
    measure(home, "2024-03")
    watch(home, "2024-03")
    query = "select distinct message from drift where is_drifting order by message"
    assert stored(trained_home, query) == []
    [(ranking,), (inputs,), (chances,)] = stored(home, query)
    assert ranking.startswith("late flights are ranked worse than usual: default has an AUC of 0.")
    assert "default on arrivals has an AUC of 0." in ranking
    assert re.fullmatch(r"some inputs are unlike .*: prev1_gap_min \(\d+\.\d\d\)", inputs)
    assert re.match(
        r"the forecast chances are off: default by \d\d points at \d+ min; default on arrivals by \d\d ", chances
    )


@pytest.mark.parametrize(
    ("auc", "high", "a_year_before", "warns"),
    [(0.70, 0.72, None, True), (0.70, 0.78, None, False), (0.70, 0.72, 0.71, False), (0.60, 0.62, 0.71, True)],
)
def test_drift_allows_for_sampling_error_and_for_the_season(trained_home, tmp_path, auc, high, a_year_before, warns):
    home = copy_of(trained_home, tmp_path / "home")
    figures = {
        "2024-01": (0.80, 0.81),
        "2024-02": (0.80, 0.81),
        "2024-03": (auc, high),
        "2023-03": (a_year_before,) * 2,
    }
    labels = {"model": "default", "horizon_min": 60, "slice": "all", "metric": "auc", "flights": 5000}
    with connect(home) as db:
        for month, (value, top) in figures.items():
            rows = [labels | {"month": month, "value": value, "low": value - 0.01, "high": top}] if value else []
            Partition(home, METRICS, month).write_records(db, rows, "planted")
    watch(home, "2024-03")
    assert stored(home, "select is_drifting from drift where subject = 'default auc at 60 min'") == [(warns,)]
