import dagster as dg
import pytest

from knockon.assets.resources import Workspace
from knockon.dagster_project import automation
from knockon.dagster_project.definitions import defs, job_named
from knockon.dagster_project.instance import open_instance
from knockon.sources import watching
from knockon.storage.home import Home
from tests.support import a_minute_later, build, make_home, published, revise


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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_missing_station_list_leaves_the_month_to_be_tried_again(server, tick):
    next(server.folder.glob("PREZIP/*_3.zip")).unlink()
    server.faults["station-list"] = [404]
    assert tick() == ["2024-02"]
    assert published(tick.home, "select count(*) from weather") == [(0,)]
    assert tick() == ["2024-02"]
    assert published(tick.home, "select count(*) > 0 from weather") == [(True,)]


def test_a_slow_server_is_asked_about_the_newest_months_until_time_runs_out(server, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "this_month", lambda: "2024-04")
    monkeypatch.setattr(watching, "LOOK_SECONDS", 1.5)
    server.delay = 0.3
    look = watching.look_at_bts(make_home(tmp_path / "home", server.settings("watch_months = 30\nconnections = 1")), 0)
    assert "2024-03" in look.changed
    assert look.notes[-1].startswith("BTS did not answer for 2021-10 to ")
    assert look.notes[-1].endswith("time ran out.")


def test_a_source_folder_is_watched_for_new_and_changed_files(source, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "is_settled", lambda _: True)
    home = make_home(tmp_path / "home", f'source = "{source}"')
    assert watching.look_in_folder(home, source).changed == {"2024-02", "2024-03"}
    build(home, source, ["2024-02", "2024-03"])
    assert watching.look_in_folder(home, source).changed == set()
    revise(source, "2024-03", a_minute_later)
    assert watching.look_in_folder(home, source).changed == {"2024-03"}
