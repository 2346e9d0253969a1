"""The assets that people open: the warehouse with the Data Docs, and the report."""

import dagster as dg

from knockon.assets import backtest, derived, evaluation, papers, sources
from knockon.assets.events import Events, with_plain_failures
from knockon.assets.metadata import as_table, with_notice
from knockon.assets.resources import Workspace
from knockon.report import data_docs, page
from knockon.schema import WEATHER_HOURLY
from knockon.sources.cleanup import remove_unused_files
from knockon.staleness import record_stale
from knockon.storage.warehouse import build_info, publish

MOST_STALE_SHOWN = 100
# Dagster warns at each launch if an asset that is directly upstream has never been built, and `ingest` builds none of
# these. A virtual asset in between keeps the order of the steps, without that warning.
MODEL_RESULTS = dg.AssetSpec(
    "model_results",
    deps=[evaluation.ACCURACY, backtest.backtest_results, *papers.COMPARISONS, *papers.REPLICATIONS],
    description="Stands for whatever the models have given, which the warehouse takes in where there is any.",
    group_name="results",
    is_virtual=True,
)
# It depends on the weather through the tables that read it, because a month need not have any.
UPSTREAM = [
    *(
        key
        for asset in (sources.flights, *derived.ASSETS)
        for key in asset.keys
        if key != dg.AssetKey(WEATHER_HOURLY.name)
    ),
    MODEL_RESULTS.key,
]


@dg.asset(deps=UPSTREAM, group_name="results", kinds={"duckdb"})
@with_plain_failures
def warehouse(workspace: Workspace) -> Events:
    """The analysts' read-only DuckDB file, with every table and its comments."""
    home = workspace.home
    stale = [vars(each) for each in record_stale(home)]
    metadata = {"path": dg.MetadataValue.path(home.warehouse), "is_new": publish(home), "stale_partitions": len(stale)}
    if stale:
        metadata["stale"] = as_table(stale[:MOST_STALE_SHOWN])
    data_docs.build(home)
    remove_unused_files(home)
    built = build_info(home)
    data_version = dg.DataVersion(built.input_hash) if built else None
    yield dg.MaterializeResult(metadata=with_notice(home, metadata), data_version=data_version)


@dg.asset(deps=[warehouse], group_name="results", kinds={"plotly"}, output_required=False)
@with_plain_failures
def report(workspace: Workspace) -> Events:
    """One HTML file on the latest year: how it went, where delay began, who absorbed it, and forecast accuracy."""
    home = workspace.home
    if months := page.latest_period(home):
        metadata = {"path": dg.MetadataValue.path(home.report), "is_new": page.build(home, months, home.report)}
        yield dg.MaterializeResult(metadata=with_notice(home, metadata))


ASSETS = [warehouse, report]
