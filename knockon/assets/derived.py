"""An asset for each entry in features/derived_tables.py."""

from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from knockon.assets.checks import check_specs
from knockon.assets.events import Events, is_selected, requested_months, with_plain_failures
from knockon.assets.metadata import from_declaration, stamp_version, with_notice
from knockon.assets.monthly import materialise_tables
from knockon.assets.partitions import BY_MONTH, with_earlier_months
from knockon.assets.resources import Workspace
from knockon.features.derivation import Derivation
from knockon.features.derived_tables import MONTHLY, WHOLE_HISTORY
from knockon.storage.partitions import ALL_MONTHS, Partition, PartitionSet


def _arguments(derivation: Derivation) -> dict[str, Any]:
    """The asset's group is the folder of its last query, or of its code."""
    deps = [with_earlier_months(table, months_back) for table, months_back in derivation.inputs.items()]
    group = Path(derivation.queries[-1]).parent.name if derivation.queries else "features"
    return {
        "name": derivation.tables[0].name,
        "specs": [
            dg.AssetSpec(table.name, deps=deps, group_name=group, kinds={"duckdb"}, **from_declaration(table))
            for table in derivation.tables
        ],
        "check_specs": check_specs(derivation.tables[0]),
        "can_subset": True,
    }


def _monthly_asset(derivation: Derivation) -> dg.AssetsDefinition:
    @dg.multi_asset(**_arguments(derivation), **BY_MONTH)
    @with_plain_failures
    def derived(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
        home = workspace.home
        requested = requested_months(context) or PartitionSet.of(home, next(iter(derivation.inputs))).months
        months = derivation.affected_months(home, requested)
        stored = PartitionSet.of(home, derivation.tables[0]).months
        yield from materialise_tables(context, home, derivation.tables, months, partial(derivation.build, home), stored)

    return derived


@dg.multi_asset(**_arguments(WHOLE_HISTORY))
@with_plain_failures
def extreme_events(context: dg.AssetExecutionContext, workspace: Workspace) -> Events:
    home = workspace.home
    WHOLE_HISTORY.build(home, ALL_MONTHS)
    for table in WHOLE_HISTORY.tables:
        if is_selected(context, table.name):
            yield dg.MaterializeResult(
                asset_key=table.name,
                metadata=with_notice(home, {"dagster/row_count": PartitionSet.of(home, table).rows}),
                data_version=dg.DataVersion(stamp_version(Partition(home, table, ALL_MONTHS))),
            )


ASSETS = [*map(_monthly_asset, MONTHLY), extreme_events]
