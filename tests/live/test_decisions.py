"""Ground stops, cancellations, swaps and limits, on a day that can be worked out by hand."""

from datetime import datetime

import pytest

from knockon.errors import UserError
from knockon.live import forecast
from knockon.live.limits import chances_of_missing
from knockon.live.limits_file import read_limits
from knockon.live.swaps import series_of, suggest_swaps
from knockon.live.what_if import Scenario
from tests.live.support import NOON, hub_day
from tests.support import knockon, make_home, write_csv


@pytest.fixture(scope="module")
def live(trained_home, tmp_path_factory):
    return forecast.from_file(
        trained_home, write_csv(tmp_path_factory.mktemp("hub") / "day.csv", hub_day()), NOON, None
    )


def by_number(outcome):
    return {row["flight_number"]: row for row in outcome.predictions.to_pylist()}


def what_if(live, **options):
    return Scenario.parse(NOON, **options).apply(live)


@pytest.mark.parametrize("stop", [{"hold": ["DEN=19:30/21:07"]}, {"ground_stop": ["KATL=19:30/21:07"]}])
def test_a_flight_that_is_due_out_in_a_stop_never_leaves_before_its_end(live, stop):
    flights = by_number(what_if(live, **stop))
    held = flights[5]  # from DEN to ATL, due at 19:30 UTC
    assert held["delay_p10_min"] == held["delay_p50_min"] == 97
    assert held["delay_mean_min"] >= 97
    assert held["p_late"] == held["p_over_60"] == 1
    assert held["arr_delay_p50_min"] > 70
    assert flights[6]["added_min"] > 30


def test_a_ground_stop_leaves_departures_from_its_airport_alone(live):
    assert by_number(what_if(live, ground_stop=["ATL=19:30/21:07"]))[2]["added_min"] == 0


def test_a_suggested_swap_saves_what_the_what_if_says(live):
    [swap] = suggest_swaps(live, Scenario(), Scenario().apply(live), 5).to_pylist()
    assert swap["swap"] == "Z12:DEN=Z15:DEN"
    flights = by_number(what_if(live, swap=[swap["swap"]]))
    assert {number: row["tail"] for number, row in flights.items()} == {2: "N102Z", 3: "N102Z", 5: "N101Z", 6: "N101Z"}
    assert flights[2]["added_min"] < -20
    assert swap["saved_min"] == pytest.approx(-sum(row["added_min"] for row in flights.values()), abs=8)


def test_aircraft_of_two_types_are_not_swapped(trained_home, tmp_path):
    rows = [row | {"Aircraft Type": "A321" if row["tail"] == "N101Z" else "E175"} for row in hub_day()]
    live = forecast.from_file(trained_home, write_csv(tmp_path / "day.csv", rows), NOON, None)
    assert suggest_swaps(live, Scenario(), Scenario().apply(live), 5).num_rows == 0
    assert series_of("N301DN") == series_of("N399DN") != series_of("N801DN")
    assert series_of("N17229") == series_of("N37267") != series_of("N17104")


def test_a_cancellation_frees_later_legs_and_says_where_the_aircraft_is_missing(live):
    outcome = what_if(live, cancel=["Z12"])
    assert outcome.live.stopped["flight_number"].to_pylist() == [2]
    assert by_number(outcome)[3]["added_min"] < -10
    assert "N101Z stays at DEN, so Z13:ORD needs another aircraft" in outcome.live.notes[-1]
    assert what_if(live, cancel=["Z12", "Z13", "Z15", "Z16"]).predictions.num_rows == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"swap": ["Z12=Z13"]}, "one carrier's flights from one airport"),
        ({"swap": ["Z12=Z12"]}, "two different tails"),
        ({"swap": ["Z12=Z15", "Z15=Z12"]}, "one swap only"),
        ({"swap": ["Z12"]}, "FLIGHT=FLIGHT"),
        ({"cancel": ["Z11"]}, "Z11 is not among the flights that have yet to depart"),
        ({"cancel": ["Z12"], "delay": ["Z12=5"]}, "both delayed and cancelled"),
        ({"ground_stop": ["SEA=18:00/19:00"]}, "no flight is left to depart for SEA"),
    ],
)
def test_an_impossible_what_if_is_explained(live, options, message):
    with pytest.raises(UserError, match=message):
        what_if(live, **options)


LIMITS = """\
kind,flight,next_flight,minutes,airport,from,until,label
connection,Z11,Z15,90,,,,tight
connection,Z14,Z15,30,,,,arrived
connection,Z11,Z12,30,,,,same aircraft
connection,Z11,Z16,30,,,,never meet
duty,Z12,,,,,3:50 PM,short
duty,Z12,,,,,2024-05-21T06:00Z,long
curfew,,,,KDEN,13:00,06:00,afternoon
"""


def test_the_chance_of_missing_each_limit(live, trained_home, tmp_path):
    (path := tmp_path / "limits.csv").write_text(LIMITS)
    rows = chances_of_missing(Scenario().apply(live), read_limits(trained_home, path)).to_pylist()
    found = {row["label"]: row for row in rows if row["kind"] != "curfew"}
    assert found["tight"]["p_miss"] > 0.7
    assert found["arrived"]["p_miss"] < 0.05
    assert found["same aircraft"]["p_miss"] < 0.1
    assert found["never meet"]["p_miss"] is None
    assert found["short"]["limit_utc"] == datetime(2024, 5, 20, 20, 50)
    assert found["short"]["p_miss"] > 0.7
    assert found["long"]["p_miss"] < 0.02
    curfew = {row["flight"]: row for row in rows if row["kind"] == "curfew"}
    assert curfew["Z15"]["p_miss"] > 0.98
    assert curfew["Z15"]["limit_utc"] == datetime(2024, 5, 20, 19)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind,flight,minutes\nconnection,Z11,30\n", "the connection for Z11 has no next_flight"),
        ("kind,flight,until\nduty,Z11,late\n", "'late' under until is not a time"),
        ("kind,flight\nrest,Z11\n", "'rest' under kind is not connection, duty or curfew"),
        ("a,b\n1,2\n", "holds no table of limits"),
    ],
)
def test_a_faulty_file_of_limits_is_explained(tmp_path, text, message):
    (path := tmp_path / "limits.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_limits(make_home(tmp_path), path)


def test_the_command_sorts_a_what_if_by_effect_and_obeys_top(trained_home, tmp_path):
    (limits := tmp_path / "limits.csv").write_text(LIMITS)
    options = ["--delay", "Z16=200", "--delay", "Z13=20", "--delay", "Z15=50", "--top", 2, "--suggest-swaps"]
    options += ["--limits", limits, "--misses", tmp_path / "misses.xlsx", "--home", trained_home.root]
    result = knockon("forecast", write_csv(tmp_path / "day.csv", hub_day()), "--as-of", NOON, *options)
    assert [line.split()[0] for line in result.stdout.splitlines() if "->" in line] == ["Z16", "Z15"], result.stderr
    assert "Crews, maintenance" in result.stdout
    assert "most likely to be missed" in result.stdout
    assert (tmp_path / "misses.xlsx").exists()


def test_a_swap_that_the_file_now_shows_is_not_made_again(live):
    scenario = Scenario.parse(NOON, swap=["Z12=Z15"], cancel=["Z16"])
    assert scenario.still_open(live.rows, live.rows) == scenario
    assert scenario.still_open(what_if(live, swap=["Z12=Z15"]).live.rows, live.rows).swaps == []
