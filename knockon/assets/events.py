"""Reporting a step's months one by one.

Dagster's own results cover every month of a run with one data version, which would show an empty month as loaded. A
step that gives no result has its later steps skipped. Getting round both takes a few of Dagster's private names, so
pyproject.toml bounds its version.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.definitions.source_asset import SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION as REPORTED_ALREADY
from dagster._core.execution.plan.execute_step import _get_output_asset_events

from knockon.errors import UserError

REBUILD_TAG = "knockon/rebuild"
Events = Iterator[Any]


def requested_months(context: dg.AssetExecutionContext) -> list[str]:
    """Empty for a check that is executed by itself, and for `knockon rebuild`, which asks for nothing new."""
    has_months = context.has_partition_key or context.has_partition_key_range
    return list(context.partition_keys) if has_months and REBUILD_TAG not in context.run.tags else []


def is_selected(context: dg.AssetExecutionContext, asset: str) -> bool:
    return dg.AssetKey(asset) in context.selected_asset_keys


def is_in_run(context: dg.AssetExecutionContext, asset: str) -> bool:
    """For an asset whose step has its name."""
    steps = context.run.step_keys_to_execute
    return dg.AssetKey(asset) in context.job_def.asset_layer.selected_asset_keys and (not steps or asset in steps)


def month_materialised(
    context: dg.AssetExecutionContext, asset: str, month: str | None, data_version: str, metadata: dict[str, Any]
) -> Events:
    """The event has the code version and the inputs' data versions too, by which Dagster tells what is stale."""
    key = dg.AssetKey(asset)
    name = context.assets_def.get_output_name_for_asset_key(key)
    output = dg.Output(None, name, metadata, dg.DataVersion(data_version))
    definition, step = context.op_def.output_def_named(name), context.get_step_execution_context()
    return _get_output_asset_events(
        key, [month] if month else [], output, definition, {}, step, context.assets_def.execution_type
    )


def last_materialisation(context: dg.AssetExecutionContext, key: dg.AssetKey, month: str) -> Any:
    """What a check's result is about. Without it, the UI takes the result for an old one, and shows it as missing."""
    records = context.instance.fetch_materializations(dg.AssetRecordsFilter(key, [month]), limit=1).records
    if not records:
        return None
    [last] = records
    return AssetCheckEvaluationTargetMaterializationData(
        storage_id=last.storage_id, run_id=last.run_id, timestamp=last.timestamp
    )


def finished(context: dg.AssetExecutionContext) -> Events:
    """Let the later steps run, without reporting any more months."""
    for spec in context.assets_def.specs:
        if spec.key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=spec.key, metadata={REPORTED_ALREADY: True})
    for key in context.selected_asset_check_keys:
        yield dg.Output(None, context.assets_def.get_output_name_for_asset_check_key(key))


def with_plain_failures[**Arguments](compute: Callable[Arguments, Events]) -> Callable[Arguments, Events]:
    """Dagster shows an ordinary exception as "Error occurred while executing op", with its cause below a trace."""

    @wraps(compute)
    def wrapped(*arguments: Arguments.args, **named: Arguments.kwargs) -> Events:
        try:
            yield from compute(*arguments, **named)
        except (UserError, OSError) as error:
            cause = str(error)
        else:
            return
        raise dg.Failure(cause)

    return wrapped
