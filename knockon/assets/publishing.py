"""The assets that people open: the warehouse and the report."""

from typing import Any

import dagster as dg

from knockon.assets import derived, papers, scoring, sources
from knockon.assets.metadata import with_notice
from knockon.assets.resources import Workspace
from knockon.report import page
from knockon.sources.cleanup import remove_unused_files
from knockon.storage.warehouse import build_info, publish

# The warehouse depends on the predictions through the metrics.
UPSTREAM = (*sources.ASSETS, *derived.ASSETS, scoring.metrics, *papers.COMPARISONS, *papers.REPLICATIONS)


@dg.asset(deps=[key for asset in UPSTREAM for key in asset.keys], group_name="results", kinds={"duckdb"})
def warehouse(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """The analysts' read-only DuckDB file, with every table and its comments."""
    home = workspace.home
    metadata = {"path": dg.MetadataValue.path(home.warehouse), "is_new": publish(home)}
    remove_unused_files(home)
    built = build_info(home)
    data_version = dg.DataVersion(built.input_hash) if built else None
    return dg.MaterializeResult(metadata=with_notice(home, metadata), data_version=data_version)


@dg.asset(deps=[warehouse], group_name="results", kinds={"plotly"})
def report(workspace: Workspace) -> dg.MaterializeResult[Any]:
    """One HTML file on the latest year: how it went, where delay began, who absorbed it, and forecast accuracy."""
    home = workspace.home
    months = page.latest_period(home)
    is_new = bool(months) and page.build(home, months, home.report)
    metadata = {"path": dg.MetadataValue.path(home.report), "is_new": is_new}
    return dg.MaterializeResult(metadata=with_notice(home, metadata))


ASSETS = [warehouse, report]
