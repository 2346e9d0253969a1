import pytest

from knockon.assets.checks import warnings_result
from knockon.schema import FEATURES, PREDICTIONS
from knockon.schema.evaluation import DRIFT
from knockon.storage.database import connect, scan
from knockon.storage.partitions import Partition
from knockon.training.metrics import measure
from tests.support import copy_of, published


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
        (Partition(home, PREDICTIONS, "2024-03", "default"), "1 - p_late as p_late"),
    )
    for partition, change in changes:
        with connect(home) as db:
            partition.write(db, f"select * replace ({change}) from ({scan([partition.path])})", "changed")
    measure(home, "2024-03")
    check, before = (warnings_result(each, DRIFT, ["2024-03"]).description or "" for each in (home, trained_home))
    for subject in ("stability index of prev1_gap_min", "default auc at 15 min", "default calibration_error at 60 min"):
        assert subject in check
        assert subject not in before
