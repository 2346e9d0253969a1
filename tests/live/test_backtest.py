from collections import Counter
from datetime import date, datetime, timedelta

import pyarrow as pa
import pytest

from knockon.errors import UserError
from knockon.live import forecast
from knockon.live.backtest import file_days, replay
from knockon.live.outlook import live_outlook
from knockon.schema import KEY
from knockon.schema.backtest import WITHOUT_INPUTS
from knockon.training.rolling_origin import Origin, origins
from knockon.training.versions import latest_version
from tests.live.replay import largest_differences, paired_forecasts, planners_home
from tests.live.support import stored_days_as_file
from tests.support import copy_of, knockon, published


@pytest.fixture(scope="module")
def day(trained_home):
    version = latest_version(trained_home, "default")
    return replay(Origin("2024-03", 0, version.split, version), date(2024, 3, 12))


@pytest.fixture(scope="module")
def replayed(day):
    return pa.concat_tables(day.flights, promote_options="permissive").to_pylist()


def test_a_replayed_day_is_what_forecast_says_at_each_kind_of_moment(trained_home, replayed, tmp_path):
    old = planners_home(trained_home, latest_version(trained_home, "default"), "2024-02", tmp_path / "old")
    moments = {row["scenario"]: row["cutoff_utc"] for row in replayed if row["scenario"] not in WITHOUT_INPUTS}
    pairs = paired_forecasts(trained_home, old, replayed, set(moments.values()), tmp_path)
    assert {row["scenario"] for row, _ in pairs} == {"horizon", "any_lead", "overdue", "airborne"}
    chances, minutes = largest_differences(pairs)
    assert chances < 1e-4
    assert minutes <= 1


def test_a_replayed_outlook_is_what_forecast_says_at_that_moment(trained_home, day, tmp_path):
    old = planners_home(trained_home, latest_version(trained_home, "default"), "2024-02", tmp_path / "old")
    path = stored_days_as_file(trained_home, tmp_path / "today.csv", *file_days(old, date(2024, 3, 12)))
    live = forecast.from_file(old, path, moment := datetime(2024, 3, 12, 15), None)
    by_hour = {(row["airport"], row["hour_utc"]): row for row in live_outlook(live, live.predictions()).to_pylist()}
    hours = pa.concat_tables(day.hours).to_pylist()
    hours = [row for row in hours if row["hour_utc"] - timedelta(minutes=row["horizon_min"]) == moment]
    assert {row["horizon_min"] for row in hours} == {60, 180, 360, 1440}
    for row in hours:
        for name in ("departures", "expected_late", "expected_cancelled", "p_bad_hour"):
            assert row[name] == pytest.approx(by_hour[row["airport"], row["hour_utc"]][name], abs=1e-3)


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
    for words in (
        "SIMULATED",
        "warnings right",
        "1440 min, tail unknown",
        "overdue",
        "Arrivals",
        "airborne",
        "TAFs",
        "AUC gained",
    ):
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

    [(gain, without)] = published(
        home,
        "select max(value) filter (metric = 'mae_gain'), max(value) filter (metric = 'mae') from backtest_metrics "
        "where (scenario, horizon_min, slice) = ('without_tafs', 360, 'headline')",
    )
    assert published(
        home,
        "select avg(abs(dep_delay_min - delay_p50_min)) from backtest_predictions natural join flights "
        f"semi join (from backtest_predictions where scenario = 'without_tafs') using ({', '.join(KEY)}) "
        f"semi join (from rotations where not is_swapped) using ({', '.join(KEY)}) "
        "where scenario = 'horizon' and horizon_min = 360 and not is_cancelled",
    ) == [(pytest.approx(without - gain),)]
    assert published(
        home, "select sum(departures), sum(cancelled) from backtest_outlook where horizon_min = 60"
    ) == published(
        home,
        "select count(*), count_if(is_cancelled) from flights where flight_date >= '2024-03-01'",
    )

    again = knockon("backtest", "2024-03", "--lag-months", "0", "--home", home.root)
    assert again.stdout == result.stdout
    assert "Backtest 2024-03" not in again.stderr
