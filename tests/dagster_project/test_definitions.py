from datetime import date

import dagster as dg

from knockon.dagster_project import events
from knockon.dagster_project.definitions import defs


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
    storm, history = events.BUILT_IN_EVENTS["winter-storm-2024-01"], events.BUILT_IN_EVENTS["history-2019-2023"]
    assert events.months_for(storm)[::12] == ["2023-01", "2024-01"]
    assert events.last_day_before(storm) == date(2024, 1, 11)
    assert (events.months_for(history)[::59]) == (["2019-01", "2023-12"])
    assert not (history.train)
