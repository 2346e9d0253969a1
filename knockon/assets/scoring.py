"""The assets that score each month with each model in the registry, and that measure the result."""

from typing import cast

import dagster as dg

from knockon.assets.checks import check_specs, warnings_result
from knockon.assets.metadata import Results, from_declaration, month_results, row_metadata, stamp_version, with_notice
from knockon.assets.monthly import BY_MONTH, build_months, table_results
from knockon.assets.resources import Workspace
from knockon.features.derivation import with_dependent_months
from knockon.schema import FEATURES, PREDICTIONS
from knockon.schema.evaluation import DRIFT, METRICS
from knockon.schema.marts import EXTREME_EVENTS
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.case_index import update_index
from knockon.training.metrics import METRIC_TABLES, measure
from knockon.training.model_spec import CaseIndex, ModelSpec
from knockon.training.registry import MODELS
from knockon.training.scoring import score


def _index_asset(model: ModelSpec, index: CaseIndex) -> dg.AssetsDefinition:
    @dg.asset(
        name=index.asset,
        deps=[model.steps[-1].asset, *(table.name for table in model.scoring_inputs)],
        group_name=model.name,
        kinds={model.steps[-1].library},
        **from_declaration(index.table),
        **BY_MONTH,
    )
    def case_index(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
        home, requested = workspace.home, list(context.partition_keys)
        versions = update_index(home, model, with_dependent_months(home, FEATURES, requested))
        cases = {version.name: PartitionSet.of(home, index.table).owned_by(version.name).rows for version in versions}
        metadata = with_notice(home, {"dagster/row_count": sum(cases.values()), "cases_by_version": cases})
        data_versions = {month: PartitionSet.ending(home, index.table, month).output_hash for month in requested}
        yield from month_results(context, index.asset, data_versions, metadata)

    return cast(dg.AssetsDefinition, case_index)


def _predictions_name(model: ModelSpec) -> str:
    return f"{model.name}_predictions"


def _predictions_asset(model: ModelSpec) -> dg.AssetsDefinition:
    deps = [model.steps[-1].asset, FEATURES.name]
    if model.case_index:
        deps.append(model.case_index.asset)

    @dg.asset(
        name=_predictions_name(model), deps=deps, group_name=model.name, **from_declaration(PREDICTIONS), **BY_MONTH
    )
    def predictions(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
        home, requested = workspace.home, list(context.partition_keys)
        months = with_dependent_months(home, FEATURES, requested)
        rebuilt = build_months(home, PREDICTIONS, months, lambda month: score(home, model, month))
        data_versions = {
            month: stamp_version(Partition(home, PREDICTIONS, month, model.name)) for month in [*requested, *rebuilt]
        }
        metadata = row_metadata(home, PREDICTIONS, months, rebuilt)
        yield from month_results(context, _predictions_name(model), data_versions, metadata)

    return cast(dg.AssetsDefinition, predictions)


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            table.name,
            deps=[EXTREME_EVENTS.name, *map(_predictions_name, MODELS.values())],
            group_name="results",
            **from_declaration(table),
        )
        for table in METRIC_TABLES
    ],
    check_specs=check_specs(DRIFT),
    can_subset=True,
    **BY_MONTH,
)
def metrics(context: dg.AssetExecutionContext, workspace: Workspace) -> Results:
    home, requested = workspace.home, list(context.partition_keys)
    months = with_dependent_months(home, PREDICTIONS, requested)
    rebuilt = build_months(home, METRICS, months, lambda month: measure(home, month))
    yield from table_results(context, home, METRIC_TABLES, months, rebuilt)
    if context.selected_asset_check_keys:
        yield warnings_result(home, DRIFT, requested)


ASSETS = [
    *(_index_asset(model, model.case_index) for model in MODELS.values() if model.case_index),
    *map(_predictions_asset, MODELS.values()),
    metrics,
]
