"""Assets that span all months."""

from typing import Any

import dagster as dg

from knockon.assets import forecasts, papers, tables
from knockon.assets.derivations import EVENTS
from knockon.assets.report import page
from knockon.assets.resources import Results, Workspace, declared, marked, whole_tables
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


# Predictions and the tables that come with them reach the warehouse by way of metrics.
UPSTREAM = [
    *(table.name for table in EVENTS.tables),
    *(
        key
        for asset in (*tables.ASSETS, forecasts.metrics, *papers.COMPARISONS, *papers.REPLICATIONS)
        for key in asset.keys
    ),
]


@dg.asset(deps=UPSTREAM, group_name="results", kinds={"duckdb"})
def warehouse(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """The analysts' read-only DuckDB file, with every table and its comments."""
    home = workspace.home
    is_new = publish(home)
    sweep(home)
    return dg.MaterializeResult(
        metadata=marked(home, {"path": dg.MetadataValue.path(home.warehouse), "is_new": is_new})
    )


@dg.asset(deps=[warehouse], group_name="results", kinds={"plotly"})
def report(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """One HTML file on the latest year: how it went, where delay began, who absorbed it, and forecast accuracy."""
    home = workspace.home
    months = page.latest_period(home)
    is_new = bool(months) and page.build(home, months, home.report)
    return dg.MaterializeResult(metadata=marked(home, {"path": dg.MetadataValue.path(home.report), "is_new": is_new}))


PUBLISHED = [warehouse, report]
