from datetime import date

import dagster as dg
import pytest
from dagster._core.execution.api import create_execution_plan

from knockon.dagster_project import events
from knockon.dagster_project.definitions import defs, job_named


def test_the_definitions_load_with_descriptions_checks_and_windows():
    definitions = defs()
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    assert all(node.description for node in graph.asset_nodes)
    blocking = {key.asset_key.to_user_string() for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    assert blocking == {"flights", "weather", "weather_forecasts", "features"}
    assert graph.get_partition_mapping(dg.AssetKey("features"), dg.AssetKey("flights")).start_offset == -1
    assert dg.AssetKey("absorb_model") in graph.get(dg.AssetKey("two_stage_model")).parent_keys
    assert definitions.resolve_job_def("backfill_winter_storm_2024_01").description


def test_shipped_events_bring_their_history_and_train_before_them():
    storm, history = events.BUILT_IN_EVENTS["winter-storm-2024-01"], events.BUILT_IN_EVENTS["history-2019-2023"]
    assert events.months_for(storm)[::12] == ["2023-01", "2024-01"]
    assert events.last_day_before(storm) == date(2024, 1, 11)
    assert (events.months_for(history)[::59]) == (["2019-01", "2023-12"])
    assert not (history.train)


def test_ingest_waits_for_nothing_that_could_be_missing_so_its_launch_gives_no_warning():
    definitions = defs()
    graph, selected = definitions.resolve_asset_graph(), job_named("ingest").asset_layer.selected_asset_keys
    upstream = {parent for key in selected for parent in graph.get(key).parent_keys} - selected
    assert [key for key in upstream if graph.get(key).is_materializable] == []


@pytest.mark.parametrize(
    ("job", "step"), [("refresh", "metrics"), ("score", "metrics"), ("compare", "model_comparison")]
)
def test_the_warehouse_is_published_after_the_results(job, step):
    assert step in create_execution_plan(job_named(job)).get_all_step_deps()["warehouse"]
