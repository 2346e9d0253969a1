from collections import Counter
from datetime import date

import pyarrow as pa
import pytest

from knockon.errors import UserError
from knockon.live.backtest import replay
from knockon.training.rolling_origin import Origin, origins
from knockon.training.versions import latest_version
from tests.live.replay import largest_differences, paired_forecasts, planners_home
from tests.support import copy_of, knockon, published


@pytest.fixture(scope="module")
def replayed(trained_home):
    version = latest_version(trained_home, "default")
    pieces = replay(Origin("2024-03", 0, version.split, version), date(2024, 3, 12))
    return pa.concat_tables(pieces, promote_options="permissive").to_pylist()


def test_a_replayed_day_is_what_forecast_says_at_each_kind_of_moment(trained_home, replayed, tmp_path):
    old = planners_home(trained_home, latest_version(trained_home, "default"), "2024-02", tmp_path / "old")
    moments = {row["scenario"]: row["cutoff_utc"] for row in replayed if row["scenario"] != "unknown_tail"}
    pairs = paired_forecasts(trained_home, old, replayed, set(moments.values()), tmp_path)
    assert {row["scenario"] for row, _ in pairs} == {"horizon", "any_lead", "overdue", "airborne"}
    chances, minutes = largest_differences(pairs)
    assert chances < 1e-4
    assert minutes <= 1


def test_unknown_tails_are_measured_from_six_hours_on_and_change_the_forecast(replayed):
    def chances(scenario):
        rows = (row for row in replayed if row["scenario"] == scenario and row["horizon_min"] >= 360)
        return [row["p_late"] for row in rows]

    assert Counter(row["horizon_min"] for row in replayed if row["scenario"] == "unknown_tail").keys() == {360, 1440}
    assert len(chances("unknown_tail")) == len(chances("horizon"))
    assert chances("unknown_tail") != chances("horizon")


def test_a_months_model_ends_the_lag_before_it(small_home):
    [origin] = origins(small_home, "2024-03", "2024-05", lag_months=0)
    assert (origin.month, origin.split.validate_until) == ("2024-03", date(2024, 2, 29))
    with pytest.raises(UserError, match="2024-03 needs flights from 2024-01 or earlier"):
        origins(small_home, "2024-03", "2024-03", lag_months=1)
    with pytest.raises(UserError, match="no flights from 2024-07"):
        origins(small_home, "2024-07", "2024-08", lag_months=0)


@pytest.mark.slow
def test_the_command_changes_no_model_in_service_and_repeats_no_work(trained_home, tmp_path):
    home = copy_of(trained_home, tmp_path / "home")

    def state(*folders):
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    before = state(home.models, home.tables / "predictions")
    result = knockon("backtest", "2024-03", "2024-03", "--lag-months", "0", "--home", home.root)
    assert result.returncode == 0, result.stderr
    for words in ("SIMULATED", "warnings right", "1440 min, tail unknown", "overdue", "Arrivals", "airborne"):
        assert words in result.stdout
    assert state(home.models, home.tables / "predictions") == before
    [(measured,)] = published(
        home,
        "select value from backtest_metrics "
        "where (scenario, horizon_min, slice, metric) = ('horizon', 60, 'all', 'mae')",
    )
    assert published(
        home,
        "select avg(abs(dep_delay_min - delay_p50_min)) from backtest_predictions natural join flights "
        "where scenario = 'horizon' and horizon_min = 60 and not is_cancelled",
    ) == [(pytest.approx(measured),)]

    again = knockon("backtest", "2024-03", "--lag-months", "0", "--home", home.root)
    assert again.stdout == result.stdout
    assert "Backtest 2024-03" not in again.stderr
