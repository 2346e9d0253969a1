"""The assets that score each month with each model in the registry."""

from functools import partial
from typing import cast

import dagster as dg

from knockon.assets.events import Events, finished, month_materialised, requested_months, with_plain_failures
from knockon.assets.metadata import from_declaration, with_notice
from knockon.assets.monthly import build_months, stored_months, with_other_months
from knockon.assets.partitions import BY_MONTH
from knockon.assets.resources import Workspace
from knockon.features.derivation import with_dependent_months
from knockon.schema import FEATURES, PREDICTIONS
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.training.case_index import update_index
from knockon.training.model_spec import CaseIndex, ModelSpec
from knockon.training.registry import MODELS
from knockon.training.scoring import score


def _months_to_score(context: dg.AssetExecutionContext, home: Home, model: ModelSpec) -> list[str]:
    months = with_dependent_months(home, FEATURES, requested_months(context))
    return with_other_months(context, months, PartitionSet.of(home, PREDICTIONS).owned_by(model.name).months)


def _index_asset(model: ModelSpec, index: CaseIndex) -> dg.AssetsDefinition:
    @dg.asset(
        name=index.asset,
        deps=[model.steps[-1].asset, *(table.name for table in model.scoring_inputs)],
        group_name=model.name,
        kinds={model.steps[-1].library},
        **from_declaration(index.table),
        **BY_MONTH,
    )
    @with_plain_failures
    def case_index(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
        home = workspace.home
        versions = update_index(home, model, _months_to_score(context, home, model))
        for month in requested_months(context) if versions else []:
            if stamp := Partition(home, index.table, month, versions[-1].name).stamp:
                metadata = with_notice(home, {"dagster/partition_row_count": stamp.rows, "version": versions[-1].name})
                yield from month_materialised(context, index.asset, month, stamp.output_hash, metadata)
        yield from finished(context)

    return cast(dg.AssetsDefinition, case_index)


def predictions_name(model: ModelSpec) -> str:
    return f"{model.name}_predictions"


def _predictions_asset(model: ModelSpec) -> dg.AssetsDefinition:
    name, deps = predictions_name(model), [model.steps[-1].asset, *(table.name for table in model.scoring_inputs)]
    if model.case_index:
        deps.append(model.case_index.asset)

    @dg.asset(name=name, deps=deps, group_name=model.name, **from_declaration(PREDICTIONS), **BY_MONTH)
    @with_plain_failures
    def predictions(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
        home = workspace.home
        months = _months_to_score(context, home, model)
        rebuilt = build_months(home, PREDICTIONS, months, partial(score, home, model), owner=model.name)
        reported = sorted({*requested_months(context), *rebuilt})
        yield from stored_months(context, home, PREDICTIONS, reported, rebuilt, model.name, name)
        yield from finished(context)

    return cast(dg.AssetsDefinition, predictions)


ASSETS = [
    *(_index_asset(model, model.case_index) for model in MODELS.values() if model.case_index),
    *map(_predictions_asset, MODELS.values()),
]
