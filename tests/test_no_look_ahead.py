"""Change everything after a moment, rebuild from the files, and compare every column of every earlier row."""

import shutil

import pytest

from knockon.assets.storage import engine
from tests.futures import differences

IN_THE_GREAT_STORM = "2024-03-05 18:50"
LEAKS = {
    "traffic from the next half hour": ("features/traffic", "'since': dep,", "'since': dep - 30,"),
    "the next weather report": (
        "features/known_weather",
        "239 preceding and current row",
        "239 preceding and 60 following",
    ),
    "interpolated weather": ("features/known_weather", "max(long_value)", "max(linear_value)"),
    "habits that include the day itself": (
        "features/habits",
        "end_of_operating_day(dep)",
        "end_of_operating_day(dep - 1440)",
    ),
    "inbound traffic an hour early": ("features/inbound_traffic", "next_step(dep)", "next_step(dep - 60)"),
    "an early word of a cancellation": ("features/legs", "greatest(sched_dep, dep) + 60", "sched_dep - 60"),
}


@pytest.mark.parametrize("moment", [IN_THE_GREAT_STORM, "2024-03-01 03:20", "2024-03-10 13:05"])
def test_the_future_changes_no_earlier_feature(small_home, tmp_path, moment):
    found = differences(small_home, tmp_path, moment)
    assert found["compared"] > 5000
    assert found["after"] > 1000
    assert found["before"] == 0


@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_caught(small_home, tmp_path, monkeypatch, request, leak):
    step, sound, leaky = LEAKS[leak]
    shutil.copytree(engine.PACKAGE / "sql", tmp_path / "sql")
    assert sound in engine.query(step)
    (tmp_path / "sql" / f"{step}.sql").write_text(engine.query(step).replace(sound, leaky))
    monkeypatch.setattr(engine, "PACKAGE", tmp_path)
    engine.query.cache_clear()
    request.addfinalizer(engine.query.cache_clear)
    assert differences(small_home, tmp_path, IN_THE_GREAT_STORM)["before"] > 0
