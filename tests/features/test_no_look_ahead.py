"""Change everything after a moment, rebuild from the files, and compare every column of every earlier row."""

import shutil

import pytest

from knockon.storage import database
from tests.changed_future import count_changed_features

DURING_THE_STORM = "2024-03-05 18:50"
LEAKS = {
    "traffic from the next half hour": ("features/departure_traffic", "'since': dep,", "'since': dep - 30,"),
    "the next weather report": (
        "features/known_weather",
        "last_value(temperature_c ignore nulls) over so_far",
        "lead(temperature_c) over ()",
    ),
    "interpolated weather": ("features/weather_changes", "max(long_value)", "max(linear_value)"),
    "trailing means that include the day itself": (
        "features/trailing_means",
        "end_of_operating_day(dep)",
        "end_of_operating_day(dep - 1440)",
    ),
    "inbound traffic an hour early": ("features/inbound_traffic", "round_up_5_min(dep)", "round_up_5_min(dep - 60)"),
    "an amendment known from its start": (
        "features/taf_hours",
        "minute_of(issued_utc) as issued",
        "minute_of(least(issued_utc, valid_from_utc)) as issued",
    ),
    "a cancellation known early": ("features/legs", "cancellation_known_at(sched_dep, dep)", "sched_dep - 60"),
}


@pytest.mark.parametrize(
    "moment", [DURING_THE_STORM, "2024-03-01 03:20", pytest.param("2024-03-10 13:05", marks=pytest.mark.slow)]
)
def test_the_future_changes_no_earlier_feature(small_home, tmp_path, moment):
    found = count_changed_features(small_home, tmp_path, moment)
    assert found["compared"] > 5000
    assert found["after"] > 1000
    assert found["before"] == 0


@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.slow
def test_a_planted_leak_is_caught(small_home, tmp_path, monkeypatch, request, leak):
    step, correct, leaky = LEAKS[leak]
    shutil.copytree(database.PACKAGE / "sql", tmp_path / "sql")
    assert correct in database.query(step)
    (tmp_path / "sql" / f"{step}.sql").write_text(database.query(step).replace(correct, leaky))
    monkeypatch.setattr(database, "PACKAGE", tmp_path)
    database.query.cache_clear()
    request.addfinalizer(database.query.cache_clear)
    assert count_changed_features(small_home, tmp_path, DURING_THE_STORM)["before"] > 0
