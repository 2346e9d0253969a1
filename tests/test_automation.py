from datetime import date

import dagster as dg
import pytest

from knockon.assets.resources import Workspace
from knockon.dagster_project import automation, events
from knockon.dagster_project.definitions import defs, job_named
from knockon.dagster_project.instance import launcher
from tests.support import a_minute_later, make_home, published, revise


def test_the_definitions_load_with_descriptions_checks_and_windows():
    definitions = defs()
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    assert all(node.description for node in graph.asset_nodes)
    blocking = {key.asset_key.to_user_string() for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    assert blocking == {"flights", "weather", "features"}
    assert graph.get_partition_mapping(dg.AssetKey("features"), dg.AssetKey("flights")).start_offset == -1
    assert dg.AssetKey("absorb_model") in graph.get(dg.AssetKey("two_stage_model")).parent_keys
    assert definitions.resolve_job_def("backfill_winter_storm_2024_01").description


def test_shipped_events_bring_their_history_and_train_before_them():
    storm, history = events.SHIPPED["winter-storm-2024-01"], events.SHIPPED["history-2019-2023"]
    assert events.months_for(storm)[::12] == ["2023-01", "2024-01"]
    assert events.last_day_before(storm) == date(2024, 1, 11)
    assert (events.months_for(history)[::59], history.train) == (["2019-01", "2023-12"], False)


@pytest.fixture
def tick(server, tmp_path, monkeypatch):
    """Evaluate the sensor in May 2024, and run what it asks for."""
    monkeypatch.setattr(automation, "this_month", lambda: "2024-05")
    home = make_home(tmp_path / "default-home", server.settings("watch_months = 3\nattempts = 1"))

    def evaluate():
        with launcher(home) as (instance, _):
            context = dg.build_sensor_context(instance, resources={"workspace": Workspace()}, definitions=defs())
            result = automation.published_months.evaluate_tick(context)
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
        return automation.monthly_retraining(
            dg.build_schedule_context(resources={"workspace": Workspace(home_path=str(path))})
        )

    assert evaluate(small_home.root).run_config["resources"]["training"]["config"] == {"validate_until": "2024-03-13"}
    assert isinstance(evaluate(tmp_path), dg.SkipReason)
