import dagster as dg
import pytest

from knockon.assets.resources import Workspace
from knockon.dagster_project import automation
from knockon.dagster_project.definitions import defs, job_named
from knockon.dagster_project.instance import open_instance
from knockon.sources import watching
from knockon.storage.home import Home
from tests.support import a_minute_later, make_home, published, revise


@pytest.fixture
def tick(server, tmp_path, monkeypatch):
    """Evaluate the sensor in May 2024, and run what it asks for."""
    monkeypatch.setattr(watching, "this_month", lambda: "2024-05")
    home = make_home(tmp_path / "default-home", server.settings("watch_months = 3\nattempts = 1"))

    def evaluate():
        with open_instance(home) as instance:
            context = dg.build_sensor_context(instance, resources={"workspace": Workspace()}, definitions=defs())
            result = automation.sensor(home).evaluate_tick(context)
            for request in result.run_requests:
                job = job_named("refresh")
                job.execute_in_process(instance=instance, partition_key=request.partition_key, raise_on_error=False)
        return [request.partition_key for request in result.run_requests] or result.skip_message

    evaluate.home = home
    return evaluate


def test_the_sensor_runs_new_and_revised_months_and_no_others(server, tick):
    march = next(server.folder.glob("PREZIP/*_3.zip"))
    held_back = march.rename(march.with_suffix(".later"))
    assert tick() == ["2024-02"]
    assert tick() == "Nothing new. Waiting for: 2024-03, 2024-04."
    held_back.rename(march)
    assert tick() == ["2024-03"]
    [(before,)] = published(tick.home, "select sum(dep_delay_min) from flights")
    revise(server.folder, "2024-02", a_minute_later)
    assert tick() == ["2024-02"]
    assert published(tick.home, "select sum(dep_delay_min) from flights")[0][0] > before
    server.faults["PREZIP"] = [503]
    assert "BTS did not answer" in tick()


def test_the_sensor_returns_to_a_month_whose_weather_failed(server, tick):
    next(server.folder.glob("PREZIP/*_3.zip")).unlink()
    server.faults["access"] = [503]
    assert [tick(), tick(), tick()] == [["2024-02"], ["2024-02"], "Nothing new. Waiting for: 2024-03, 2024-04."]


def test_retraining_uses_every_stored_day(small_home, tmp_path):
    def evaluate(path):
        return automation.schedule(Home.at(path))(
            dg.build_schedule_context(resources={"workspace": Workspace(home_path=str(path))})
        )

    assert evaluate(small_home.root).run_config["resources"]["training"]["config"] == {
        "first_month": "2024-02",
        "last_month": "2024-03",
        "train_until": "2024-03-09",
        "validate_until": "2024-03-13",
    }
    assert isinstance(evaluate(tmp_path), dg.SkipReason)
