from datetime import date, datetime, timedelta

import pytest

from knockon.training.papers.paper_weather import with_papers_gap_rule
from knockon.training.split import Split
from tests.support import LGA, built, change_times, flight, report, stored

HOURLY = "select temperature_c, temperature_fill from weather_hourly where airport = 'JFK' order by hour_utc"
KNOWN = "select origin_temperature_c from features where horizon_min = 15 order by cutoff_utc"
SHORT, CALM, STORMY, ALONE, LONG_ALONE = range(10, 12), range(56, 62), range(80, 86), range(104, 112), range(128, 142)


def hourly(count, start=datetime(2024, 9, 1, 0, 51), **changes):
    return [report(DATE=(start + timedelta(hours=hour)).isoformat(), **changes) for hour in range(count)]


@pytest.fixture(scope="module")
def home_with_gaps(tmp_path_factory):
    """At JFK the temperature is the local hour, less 10 after two days. LGA is at 30, and reports for four days."""
    jfk = [row | {"HourlyDryBulbTemperature": index % 24 - 10 * (index >= 48)} for index, row in enumerate(hourly(144))]
    jfk[79]["HourlyPresentWeatherType"] = "TS:7 |TS |"
    gaps = {*SHORT, *CALM, *STORMY, *ALONE, *LONG_ALONE}
    reports = [row for index, row in enumerate(jfk) if index not in gaps]
    times = [(1, "1315"), (3, "1415"), (4, "1415"), (5, "1415"), (6, "2015")]
    flights = [flight(FL_DATE=f"2024-09-0{day}", CRS_DEP_TIME=clock) for day, clock in times]
    reports += hourly(96, **LGA, HourlyDryBulbTemperature=30)
    return built(tmp_path_factory.mktemp("gaps"), flights, reports, derive=["weather_hourly", "features"])


def test_each_kind_of_gap_gets_its_rule(home_with_gaps):
    rows = stored(home_with_gaps, HOURLY)
    assert len(rows) == 144
    assert [rows[hour] for hour in (9, 10, 60, 84, 108, 132, 138)] == [
        (9, "observed"),
        (10, "linear"),
        (30, "neighbour"),
        (30, "neighbour"),
        (2, "linear"),
        (-3, "last"),
        (12, "history"),
    ]
    assert stored(home_with_gaps, "select distinct cloud_fill from weather_hourly") == [("missing",)]


def test_features_fill_the_same_gaps_from_the_past_alone(home_with_gaps):
    assert stored(home_with_gaps, KNOWN) == [(9,), (30,), (30,), (-3,), (12,)]


def test_a_replication_gets_the_papers_rule_and_leaves_the_home_as_it_was(home_with_gaps):
    before = change_times(home_with_gaps)
    with with_papers_gap_rule(home_with_gaps, Split(*(date(2024, 9, day) for day in (1, 3, 4, 6)))) as home:
        rows = stored(home, HOURLY)
        assert [rows[hour] for hour in (10, 60, 84, 108)] == [
            (10, "linear"),
            (12, "history"),
            (30, "neighbour"),
            (12, "history"),
        ]
        assert stored(home, KNOWN) == [(9,), (12,), (30,), (12,), (12,)]
    assert change_times(home_with_gaps) == before
    assert not home.root.exists()
