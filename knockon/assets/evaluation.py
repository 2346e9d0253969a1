"""The assets that measure the predictions. They share one step, which spares a run the start of two more processes."""

from functools import partial

import dagster as dg

from knockon.assets.checks import check_alone, check_results, check_specs
from knockon.assets.events import (
    Events,
    finished,
    is_selected,
    month_materialised,
    requested_months,
    with_plain_failures,
)
from knockon.assets.metadata import as_table, from_declaration, with_notice
from knockon.assets.monthly import build_months, stored_months, with_other_months
from knockon.assets.partitions import MONTHS, SINGLE_RUN
from knockon.assets.resources import Workspace
from knockon.assets.scoring import predictions_name
from knockon.features.derivation import with_dependent_months
from knockon.schema import PREDICTIONS
from knockon.schema.evaluation import DRIFT, METRICS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.database import connect, fetch_records
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.drift import watch
from knockon.training.metrics import METRIC_TABLES, measure
from knockon.training.registry import MODELS

SHOWN_MONTHS = 3
ACCURACY = dg.AssetSpec(
    "accuracy",
    deps=[table.name for table in (*METRIC_TABLES, DRIFT)],
    description="Each model's headline figures on the latest months that it scored. Its own asset shows them too.",
    group_name="results",
    code_version=str(METRICS.code_version),
)


@dg.multi_asset(
    specs=[
        *(
            dg.AssetSpec(
                table.name,
                deps=[EXTREME_EVENTS.name, *map(predictions_name, MODELS.values())],
                group_name="results",
                partitions_def=MONTHS,
                **from_declaration(table),
            )
            for table in (*METRIC_TABLES, DRIFT)
        ),
        ACCURACY,
    ],
    check_specs=check_specs(DRIFT),
    can_subset=True,
    backfill_policy=SINGLE_RUN,
)
@with_plain_failures
def metrics(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    home, requested = workspace.home, requested_months(context)
    if not context.selected_asset_keys:
        yield from check_alone(context, home, DRIFT, requested)
    else:
        months = with_dependent_months(home, PREDICTIONS, requested)
        months = with_other_months(context, months, PartitionSet.of(home, PREDICTIONS).months)
        measured = build_months(home, METRICS, months, partial(measure, home))
        watched = build_months(home, DRIFT, months, partial(watch, home))
        for table, rebuilt in (*((table, measured) for table in METRIC_TABLES), (DRIFT, watched)):
            yield from stored_months(context, home, table, sorted({*requested, *rebuilt}), rebuilt)
        yield from check_results(context, home, DRIFT, sorted({*requested, *watched}), watched)
    if is_selected(context, "accuracy"):
        yield from _accuracy(context, home)
    yield from finished(context)


def _accuracy(context: dg.AssetExecutionContext, home: Home) -> Events:
    stored = PartitionSet.of(home, METRICS)
    with connect(home) as db:
        stored.bind(db)
        rows = fetch_records(db, "training/headline_accuracy")
    tables = {}
    for name, model in MODELS.items():
        own = [
            {column: value for column, value in row.items() if column != "model"}
            for row in rows
            if row["model"] == name
        ]
        months = sorted({row["month"] for row in own})[-SHOWN_MONTHS:]
        if shown := [row for row in own if row["month"] in months]:
            tables[name] = as_table(shown)
            latest = {
                f"test_{metric}_at_{row['horizon_min']}_min": row[metric]
                for metric in ("auc", "mae")
                for row in shown
                if row["month"] == months[-1] and row[metric] is not None
            }
            metadata = {"test_month": months[-1], "test_metrics": tables[name]} | latest
            yield dg.AssetObservation(model.steps[-1].asset, metadata=with_notice(home, metadata))
    if tables:
        yield from month_materialised(context, "accuracy", None, stored.output_hash, with_notice(home, tables))


ASSETS = [metrics]
