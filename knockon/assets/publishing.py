"""Assets that span all months."""

from typing import Any

import dagster as dg

from knockon.assets.derivations import EVENTS
from knockon.assets.resources import Results, Workspace, declared, marked, whole_tables
from knockon.assets.schema import ANALOGS, FORECAST_LEVELS, PREDICTIONS, TABLES
from knockon.assets.storage.partitions import WHOLE
from knockon.assets.storage.sweep import sweep
from knockon.assets.storage.warehouse import publish


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            table.name,
            deps=[source.name for source in EVENTS.look_back],
            group_name="marts",
            kinds={"duckdb"},
            **declared(table),
        )
        for table in EVENTS.tables
    ],
    can_subset=True,
)
def extreme_events(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    EVENTS.build(workspace.home, WHOLE)
    yield from whole_tables(context, workspace.home, EVENTS.tables)


@dg.asset(
    deps=[table.name for table in TABLES if table not in (PREDICTIONS, ANALOGS, FORECAST_LEVELS)],
    group_name="results",
    kinds={"duckdb"},
)
def warehouse(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """The analysts' read-only DuckDB file, with every table and its comments."""
    home = workspace.home
    is_new = publish(home)
    sweep(home)
    return dg.MaterializeResult(
        metadata=marked(home, {"path": dg.MetadataValue.path(home.warehouse), "is_new": is_new})
    )
