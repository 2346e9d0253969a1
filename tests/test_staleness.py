"""Nothing outlives its inputs unnoticed, and a later command undoes no earlier one."""

import json
import shutil

import pytest

from knockon.dagster_project import launch
from knockon.staleness import find_stale
from knockon.training.versions import latest_version
from tests.support import (
    QUICK_MODELS,
    SMALL_MONTHS,
    a_minute_later,
    copy_of,
    fingerprints,
    knockon,
    make_home,
    published,
    revise,
)

pytestmark = pytest.mark.slow
FEBRUARY, MARCH = SMALL_MONTHS


@pytest.fixture
def trained(trained_home, tmp_path):
    return copy_of(trained_home, tmp_path / "home")


def test_a_changed_setting_shows_as_stale_and_a_run_of_one_month_mends_them_all(home, source):
    assert knockon("status", "--check", "--home", home.root).returncode == 0
    home = make_home(home.root, "horizons_min = [30]")
    result = knockon("status", "--check", "--json", "--home", home.root)
    assert result.returncode == 3
    [problem] = json.loads(result.stdout)["problems"]
    assert problem["months"] == SMALL_MONTHS
    assert "features" in problem["tables"]
    launch.ingest(home, [MARCH], source)
    assert find_stale(home) == []
    assert published(home, "select distinct horizon_min from features") == [(30,)]


def test_after_a_revision_predictions_are_stale_until_they_are_scored(trained, source):
    revise(source, MARCH, a_minute_later)
    revised = json.loads(knockon("ingest", MARCH, "--source", source, "--json", "--home", trained.root).stdout)
    [(flown,)] = published(trained, "select count(dep_delay_min) from flights where month(flight_date) = 3")
    assert revised["changes"]["flights"] == {"added": 0, "changed": flown, "removed": 0}
    assert all(row["is_stale"] for row in revised["accuracy"])
    assert {("predictions",), ("metrics",)} <= set(published(trained, "select table_name from stale_partitions"))

    scored = json.loads(knockon("score", MARCH, "--json", "--home", trained.root).stdout)
    assert scored["problems"] == []
    assert published(trained, "from stale_partitions") == []
    assert [row["mae"] for row in scored["accuracy"]] != [row["mae"] for row in revised["accuracy"]]


def test_a_run_with_an_earlier_split_keeps_the_model_in_service_and_its_predictions(trained):
    query = "from predictions where flight_date > '2024-03-09' order by all"
    version, before = latest_version(trained, "default"), published(trained, query)
    launch.train_and_score(trained, SMALL_MONTHS, "2024-02-25", "2024-02-27", ["default"])
    assert latest_version(trained, "default") == version
    assert published(trained, query) == before
    assert published(trained, "select min(flight_date)::text from predictions") == [("2024-02-28",)]
    assert "in service until 2024-03-09" in knockon("models", "--home", trained.root).stdout


def test_metrics_and_drift_do_not_depend_on_the_order_of_the_months(trained, small_world, tmp_path):
    backwards = make_home(tmp_path / "backwards", QUICK_MODELS)
    launch.train_and_score(trained, SMALL_MONTHS, "2024-02-23", "2024-02-25", ["default"])
    launch.ingest(backwards, [MARCH], small_world)
    shutil.copytree(trained.models, backwards.models)
    launch.score(backwards, [MARCH], ["default"])
    launch.ingest(backwards, [FEBRUARY], small_world)
    launch.score(backwards, [FEBRUARY], ["default"])
    assert published(backwards, "select distinct month from metrics order by month") == [(FEBRUARY,), (MARCH,)]
    assert fingerprints(backwards) == fingerprints(trained)
