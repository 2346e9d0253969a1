import json
import re
from datetime import date

import pytest

from knockon.storage.home import Home
from tests.support import knockon, published


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return Home.at(folder / "knockon-data"), knockon("demo", cwd=folder, KNOCKON_HOME="")


@pytest.mark.slow
def test_the_demo_forecasts_better_than_chance_and_says_that_it_is_simulated(demo):
    home, result = demo
    assert result.returncode == 0, result.stderr
    assert "Warning:" not in result.stderr
    assert "leaked" not in result.stderr
    assert "Split: train from 2024-02-01" in result.stderr
    assert str(home.warehouse) in result.stdout
    for output in (
        result.stdout,
        knockon("status", "--home", home.root).stdout,
        knockon("sql", "select 1", "--home", home.root).stderr,
    ):
        assert output.startswith("SIMULATED")
    query = "select min(value) from metrics where metric = 'auc' and slice = 'headline' and horizon_min = 15"
    assert published(home, query)[0][0] > 0.62
    assert published(home, "select count(*) > 20 from rotations where is_swapped") == [(True,)]


@pytest.mark.slow
def test_every_waiting_flight_after_validation_has_a_forecast_and_no_earlier_one_has(demo):
    home, _ = demo
    [metadata] = home.root.glob("models/two_stage/*/model.json")
    last_seen = json.loads(metadata.read_text())["split"]["validate_until"]
    [(expected,)] = published(home, f"select count(*) from features where flight_date > '{last_seen}'")
    query = (
        "select count(*), count(p_late), min(flight_date) - 1, count(absorb_score) > 0.9 * count(*) from predictions"
    )
    assert published(home, f"{query} where model = 'two_stage'") == [
        (expected, expected, date.fromisoformat(last_seen), True)
    ]
    formats = {path.suffix for path in home.root.glob("models/*/*/[a-z]*/*")}
    assert formats == {".json", ".cbm", ".ubj", ".npy", ".npz", ".parquet"}  # no pickle


@pytest.mark.slow
def test_the_demo_shows_its_storm_a_day_ahead(demo):
    shown = demo[1].stdout.partition("A simulated storm hit ORD")[2]
    chances = {
        weather: [int(chance) for chance in re.findall(rf"ORD .* {weather} .*?(\d+)%", shown)]
        for weather in ("fair", "thunder")
    }
    assert "a day before" in shown
    assert min(chances["thunder"]) > 2 * max(chances["fair"])
