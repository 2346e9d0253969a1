"""Assets that span all months."""

from typing import Any

import dagster as dg

from knockon.assets.derivations import EVENTS
from knockon.assets.resources import Workspace, declared, marked
from knockon.assets.schema import ANALOGS, EXTREME_EVENTS, PREDICTIONS, TABLES
from knockon.assets.storage.partitions import WHOLE, Slice
from knockon.assets.storage.sweep import sweep
from knockon.assets.storage.warehouse import publish


@dg.asset(
    deps=[table.name for table in EVENTS.look_back], group_name="results", kinds={"duckdb"}, **declared(EXTREME_EVENTS)
)
def extreme_events(workspace: Workspace) -> dg.MaterializeResult[Any]:
    home = workspace.home
    EVENTS.build(home, WHOLE)
    return dg.MaterializeResult(metadata=marked(home, {"dagster/row_count": Slice.of(home, EXTREME_EVENTS).rows}))


@dg.asset(
    deps=[table.name for table in TABLES if table not in (PREDICTIONS, ANALOGS)], group_name="results", kinds={"duckdb"}
)
def warehouse(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """The analysts' read-only DuckDB file, with every table and its comments."""
    home = workspace.home
    is_new = publish(home)
    sweep(home)
    return dg.MaterializeResult(
        metadata=marked(home, {"path": dg.MetadataValue.path(home.warehouse), "is_new": is_new})
    )
