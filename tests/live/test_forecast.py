"""Forecasts from a user's file, and what-if."""

import re
import shutil
from datetime import datetime

import numpy as np
import pytest

from knockon.cli.forecast_output import percent, print_riskiest
from knockon.errors import UserError
from knockon.live import forecast
from knockon.live.arguments import parse_time
from knockon.live.what_if import Scenario
from knockon.schema import KEY, PREDICTIONS
from tests.changed_future import NEVER, export_changed_after
from tests.live.support import LEGS, MORNING, schedule
from tests.support import knockon, make_home, published

FLIGHT = ", ".join(KEY)


@pytest.fixture(scope="module")
def as_of(trained_home):
    """A moment that is the 60-minute cutoff of some flights."""
    query = (
        "select cutoff_utc from features where horizon_min = 60 and cutoff_utc::date = '2024-03-12' "
        "and hour(cutoff_utc) > 16"
    )
    return published(trained_home, f"{query} group by all order by count(*) desc, cutoff_utc limit 1")[0][0]


@pytest.fixture(scope="module")
def march(small_world):
    return next(small_world.glob("PREZIP/*_3.zip"))


def test_a_flight_gets_the_backtests_forecast_at_the_same_lead_time(trained_home, march, as_of, tmp_path):
    out = tmp_path / "forecasts.parquet"
    result = knockon("forecast", march, "--as-of", as_of.isoformat(), "--out", out, "--home", trained_home.root)
    assert result.returncode == 0, result.stderr
    assert all(word in result.stdout for word in ("SIMULATED", "Why: ", "Like: Z"))
    names = [name for name, *_ in published(trained_home, f"describe '{out}'")]
    assert names[: len(PREDICTIONS.columns)] == [column.name for column in PREDICTIONS.columns]
    waiting = (
        f"coalesce(dep_utc > '{as_of}', true) and not (is_cancelled and sched_dep_utc + interval 1 hour <= '{as_of}')"
    )
    assert published(trained_home, f"select count(p_late) from '{out}'") == published(
        trained_home, f"select count(*) from flights where {waiting}"
    )
    [(pairs, gap, same)] = published(
        trained_home,
        "select count(*), max(abs(live.p_late - stored.p_late) + abs(live.p_arr_late - stored.p_arr_late)), "
        "bool_and(live.reasons = stored.reasons) "
        f"from '{out}' as live join predictions as stored using ({FLIGHT}, horizon_min, cutoff_utc, model_version)",
    )
    assert pairs > 1
    assert gap < 1e-5
    assert same


def test_whatever_the_files_hold_after_the_moment_is_ignored(trained_home, as_of, tmp_path):
    home = make_home(tmp_path / "models only")
    shutil.copytree(trained_home.root / "models", home.root / "models")
    forecasts = []
    for name, changed_after in (("same", NEVER), ("changed", str(as_of))):
        source = export_changed_after(trained_home, tmp_path / name, changed_after, silence=NEVER)
        live = forecast.from_file(home, source / "flights.csv", as_of, source)
        assert live.rows["origin_visibility_km"].null_count == 0
        forecasts.append(live.predictions())
    assert forecasts[0] == forecasts[1]
    assert {path.name for path in home.root.iterdir()} == {"models"}


def test_a_small_file_two_months_later_gets_plausible_forecasts_and_notes(trained_home, tmp_path):
    legs = [*LEGS, ("BOI", "PSC", "17:00", "17:05"), ("QQQ", "ORD", "17:30", "18:30")]
    path = schedule(tmp_path, legs, tail=["N1Z"] * 3 + [""] * 2, carrier=["Z1"] * 3 + ["XX"] * 2)
    live = forecast.from_file(trained_home, path, MORNING, None)
    forecasts = live.predictions().sort_by("flight_number")
    assert forecasts["horizon_min"].to_pylist() == [60, 255, 450, 540, 510]
    assert all(0.01 < chance < 0.6 for chance in forecasts["p_late"].to_pylist())
    for expected in ("airport(s) QQQ", "end on 2024-03-13", "no tail", "no weather", "carrier(s) XX", "BOI, PSC"):
        assert expected in " | ".join(live.notes)


def test_an_unlisted_airports_clock_comes_from_the_block_time(trained_home, tmp_path):
    path = schedule(tmp_path, [("QQQ", "ORD", "10:00", "15:00")], crs_elapsed_time=[180])  # so two hours behind Chicago
    assert forecast.from_file(trained_home, path, MORNING, None).rows["sched_dep_utc"].to_pylist() == [
        datetime(2024, 5, 20, 17)
    ]


def test_a_late_inbound_raises_the_next_leg_and_an_overdue_flight_starts_from_its_wait(trained_home, tmp_path):
    def forecasts(left):
        path = schedule(tmp_path, dep_time=[left, "", ""])
        return forecast.from_file(trained_home, path, datetime(2024, 5, 20, 17), None).predictions().to_pylist()

    punctual, late, overdue = map(forecasts, ("10:00", "11:50", "12:30"))
    assert [len(found) for found in (punctual, late, overdue)] == [2, 2, 3]
    assert late[0]["p_late"] > max(0.6, 2 * punctual[0]["p_late"])
    assert (overdue[0]["horizon_min"]) == (-120)
    assert (overdue[0]["p_over_60"]) == (1)
    assert overdue[0]["delay_p10_min"] > 120
    assert overdue[0]["reasons"] == "overdue on its gate (+120 min)"


@pytest.mark.parametrize(
    ("moment", "message"),
    [
        ("2024-03-02 12:00", "has learned from"),
        ("2024-06-01 00:00", "no flight left"),
        ("2023-12-01 00:00", "over the limit"),
    ],
)
def test_a_moment_that_cannot_be_forecast_is_explained(trained_home, tmp_path, moment, message):
    path = schedule(tmp_path, flight_date=["2024-03-02"] * 3)
    with pytest.raises(UserError, match=message):
        forecast.from_file(trained_home, path, parse_time(moment), None)


def test_a_what_if_rolls_along_the_rotation_and_no_further(trained_home, tmp_path):
    path = schedule(tmp_path, [*LEGS, ("ATL", "DEN", "12:00", "13:00")], tail=["N1Z"] * 3 + ["N2Z"])
    live = forecast.from_file(trained_home, path, MORNING, None)
    before = live.predictions()

    def added(delays=(), holds=()):
        return Scenario.parse(MORNING, delays, holds).apply(live).predictions["added_min"].to_pylist()

    assert Scenario.parse(MORNING, ["Z11=0"]).apply(live).predictions["p_late"] == before["p_late"]
    first, second, third, other = added(["z1 1=120"])
    assert (first) == (pytest.approx(120))
    assert 120 > second > third > 30
    assert (other) == (0)
    first, second, third, other = added(holds=["DEN=17:00/20:15"])  # the second leg is due at 18:15
    assert (first) == (0)
    assert 90 < second < 130
    assert third > 30
    assert (other) == (0)
    with pytest.raises(UserError, match="Z19 is not among"):
        added(["Z19=5"])


def test_the_what_if_and_explain_commands(trained_home, tmp_path):
    result = knockon(
        "forecast", schedule(tmp_path), "--as-of", MORNING, "--delay", "Z11=90", "--home", trained_home.root
    )
    assert "The what-if adds" in result.stdout, result.stderr
    assert "Z13 ORD-ATL" in result.stdout
    query = (
        "select carrier || flight_number || ':' || origin, flight_date, p_late, reasons from predictions "
        "where horizon_min = 60"
    )
    [(name, day, p_late, reasons)] = published(trained_home, f"{query} order by p_late desc limit 1")
    result = knockon("explain", name, day, "--home", trained_home.root)
    assert all(
        part in result.stdout
        for part in ("in hindsight", f"late {percent(p_late)}", reasons, "Like: ", "Arrival: late", "En route: ")
    ), result.stderr


def test_similar_cases_are_distinct_and_as_late_as_the_forecast(trained_home, tmp_path):
    path = schedule(tmp_path, dep_time=["11:50", "", ""])
    live = forecast.from_file(trained_home, path, datetime(2024, 5, 20, 17), None)
    [cases] = live.similar_cases([0], predictions := live.predictions())
    assert len({(case["sched_dep_utc"], case["carrier"], case["flight_number"]) for case in cases.to_pylist()}) == 5
    assert np.median(cases["dep_delay_min"]) == pytest.approx(predictions["delay_p50_min"][0].as_py(), rel=0.6)


def test_the_list_ranks_by_what_flows_on_and_not_by_what_is_known(trained_home, tmp_path, capsys):
    legs = [*LEGS, ("ORD", "DEN", "07:00", "08:30"), ("ATL", "DEN", "12:00", "13:00")]
    changes = {"tail": ["N1Z"] * 3 + ["N2Z", "N3Z"], "dep_time": ["11:50", "", "", "", "12:00"]}
    live = forecast.from_file(trained_home, schedule(tmp_path, legs, **changes), datetime(2024, 5, 20, 17), None)
    print_riskiest(live, live.predictions(), 10)
    assert re.findall(r"^(Z\d+) .*due", capsys.readouterr().out, re.MULTILINE) == ["Z12", "Z14"]
