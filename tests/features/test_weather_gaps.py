from datetime import datetime, timedelta

import pytest

from tests.support import LGA, built, flight, report, stored


def hourly(count, start=datetime(2024, 9, 1, 0, 51), **changes):
    return [report(DATE=(start + timedelta(hours=hour)).isoformat(), **changes) for hour in range(count)]


@pytest.fixture(scope="module")
def home_with_gaps(tmp_path_factory):
    """At JFK the temperature is the local hour, less 10 on the last two days. LGA is always at 30."""
    jfk = [row | {"HourlyDryBulbTemperature": index % 24 - 10 * (index >= 48)} for index, row in enumerate(hourly(96))]
    jfk[79]["HourlyPresentWeatherType"] = "TS:7 |TS |"
    gaps = {10, 11, *range(56, 62), *range(80, 86)}
    reports = [row for index, row in enumerate(jfk) if index not in gaps] + hourly(
        96, **LGA, HourlyDryBulbTemperature=30
    )
    times = [("2024-09-01", "1315"), ("2024-09-03", "1415"), ("2024-09-04", "1415")]
    flights = [flight(FL_DATE=day, CRS_DEP_TIME=clock) for day, clock in times]
    return built(tmp_path_factory.mktemp("gaps"), flights, reports, derive=["weather_hourly", "features"])


def test_each_kind_of_gap_gets_its_rule(home_with_gaps):
    rows = stored(
        home_with_gaps, "select temperature_c, temperature_fill, cloud_fill from weather_hourly where airport = 'JFK'"
    )
    assert len(rows) == 96
    assert [rows[hour][:2] for hour in (9, 10, 11, 60, 84)] == [
        (9, "observed"),
        (10, "linear"),
        (11, "linear"),
        (12, "history"),
        (30, "neighbour"),
    ]
    assert {cloud_fill for _, _, cloud_fill in rows} == {"missing"}


def test_features_fill_the_same_gaps_from_the_past_alone(home_with_gaps):
    query = (
        "select origin_temperature_c, origin_weather_age_min from features where horizon_min = 15 order by cutoff_utc"
    )
    assert stored(home_with_gaps, query) == [(9, 129), (12, 309), (30, 309)]
