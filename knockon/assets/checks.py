"""The asset checks, each with a result for each month. Expectations block a month; the others only warn."""

from collections.abc import Collection
from typing import Any

import dagster as dg

from knockon.assets.events import Events, last_materialisation
from knockon.assets.partitions import MONTHS
from knockon.report import data_docs
from knockon.schema import FEATURES, FLIGHTS, Table
from knockon.schema.evaluation import DRIFT
from knockon.schema.expectations import EXPECTATIONS
from knockon.schema.marts import QUALITY_WARNINGS
from knockon.storage.check_results import last_refusal, record_refusal, refusals
from knockon.storage.database import connect, fetch_rows, set_variables, span_of_month
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.storage.validation import CheckError, validate_stored

EXPECTATIONS_CHECK = "expectations"
# By table, the check that fails when the table holds a warning, and its description.
WARNING_CHECKS = {
    QUALITY_WARNINGS.name: (
        "quiet_faults",
        "Missing days or carriers, arrival clocks, chain rate and weather coverage. Warns, and goes on.",
    ),
    DRIFT.name: ("steady", "Warns when a month's accuracy or inputs drift."),
}


def check_specs(table: Table) -> list[dg.AssetCheckSpec]:
    if table.name in EXPECTATIONS:
        name = EXPECTATIONS_CHECK
        description = "A Great Expectations suite, run on each month before it may replace the stored one."
    elif table.name in WARNING_CHECKS:
        name, description = WARNING_CHECKS[table.name]
    else:
        return []
    is_blocking = table.name in EXPECTATIONS
    return [
        dg.AssetCheckSpec(name, asset=table.name, description=description, blocking=is_blocking, partitions_def=MONTHS)
    ]


def check_results(
    context: dg.AssetExecutionContext, home: Home, table: Table, months: list[str], rebuilt: Collection[str] = ()
) -> list[dg.AssetCheckEvaluation]:
    """A month that has neither rows nor a refusal gets no result."""
    keys = [key for key in context.selected_asset_check_keys if key.asset_key == dg.AssetKey(table.name)]
    return [
        _evaluation(context, key, table, month, problems, {"is_new": month in rebuilt, "data_docs": _page(home, month)})
        for key in keys
        for month, problems in _problems(home, table, months).items()
    ]


def check_alone(context: dg.AssetExecutionContext, home: Home, table: Table, months: list[str]) -> Events:
    """Check what is stored, and build nothing. With no months, that is every month, and a result for them together."""
    known = {*PartitionSet.of(home, table).months, *(month for month, _ in refusals(home))}
    checked = months or sorted(known)
    if table.name in EXPECTATIONS:
        for month in checked:
            _validate_again(Partition(home, table, month))
        data_docs.build(home)
    results = check_results(context, home, table, checked)
    problems = [f"{each.partition}: {each.description}" for each in results if not each.passed]
    if not months:
        results += [_evaluation(context, key, table, None, problems, {}) for key in context.selected_asset_check_keys]
    yield from results
    if problems and table.name in EXPECTATIONS:
        raise CheckError(" || ".join(problems))


def _validate_again(partition: Partition) -> None:
    home, month = partition.home, partition.month
    if partition.path.exists():
        # The horizons are the month's own, so a setting that has changed since is not taken for a fault in its rows.
        with connect(home, **span_of_month(month), only_horizon=None) as db:
            PartitionSet.ending(home, FLIGHTS, month).bind(db)
            PartitionSet.ending(home, FEATURES, month).bind(db)
            set_variables(db, horizons_min=[horizon for (horizon,) in fetch_rows(db, "training/stored_horizons")])
            try:
                validate_stored(db, partition)
            except CheckError as error:
                record_refusal(partition, error.result)


def _problems(home: Home, table: Table, months: list[str]) -> dict[str, list[str]]:
    stored: dict[str, list[str]] = {month: [] for month in PartitionSet.of(home, table).months if month in months}
    if table.name in EXPECTATIONS:
        if table.published_rows != "true":
            stored = {month: [] for month in stored if PartitionSet.ending(home, table, month).rows}
        return stored | {
            month: [each.refusal] for month in months if (each := last_refusal(Partition(home, table, month)))
        }
    with connect(home) as db:
        PartitionSet(table, tuple(Partition(home, table, month) for month in stored)).bind(db, "warnings")
        warnings = fetch_rows(db, "checks/warnings")
    return {month: [message for each, message in warnings if each == month] for month in stored}


def _page(home: Home, month: str) -> dg.PathMetadataValue:
    return dg.MetadataValue.path(data_docs.page_of(home, month))


def _evaluation(
    context: dg.AssetExecutionContext,
    key: dg.AssetCheckKey,
    table: Table,
    month: str | None,
    problems: list[str],
    metadata: dict[str, Any],
) -> dg.AssetCheckEvaluation:
    is_blocking = table.name in EXPECTATIONS
    return dg.AssetCheckEvaluation(
        key.asset_key,
        key.name,
        passed=not problems,
        metadata=metadata,
        target_materialization_data=last_materialisation(context, key.asset_key, month) if month else None,
        severity=dg.AssetCheckSeverity.ERROR if is_blocking else dg.AssetCheckSeverity.WARN,
        description="; ".join(problems) or None,
        blocking=is_blocking,
        partition=month,
    )
