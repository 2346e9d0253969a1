"""The asset checks. Expectations block a month; the others only warn."""

from typing import Any

import dagster as dg

from knockon.schema import Table
from knockon.schema.evaluation import DRIFT
from knockon.schema.expectations import EXPECTATIONS
from knockon.schema.marts import QUALITY_WARNINGS
from knockon.storage.database import connect, fetch_rows
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet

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
        description = "A Great Expectations suite, run on each month before it may replace the stored one."
        return [dg.AssetCheckSpec(EXPECTATIONS_CHECK, asset=table.name, description=description, blocking=True)]
    if table.name in WARNING_CHECKS:
        name, description = WARNING_CHECKS[table.name]
        return [dg.AssetCheckSpec(name, asset=table.name, description=description)]
    return []


def expectations_result(home: Home, table: Table, failure: str) -> dg.AssetCheckResult:
    metadata: dict[str, Any] = {
        "rules": len(EXPECTATIONS[table.name]),
        "data_docs": dg.MetadataValue.path(home.data_docs / "index.html"),
    }
    return dg.AssetCheckResult(
        passed=not failure,
        asset_key=table.name,
        check_name=EXPECTATIONS_CHECK,
        description=failure or None,
        metadata=metadata,
    )


def warnings_result(home: Home, table: Table, months: list[str]) -> dg.AssetCheckResult:
    """Fails, without stopping the run, if these months of the table hold a warning."""
    with connect(home) as db:
        PartitionSet.of(home, table, months[0], months[-1]).bind(db, "warnings")
        lines = [line for (line,) in fetch_rows(db, "checks/warnings")]
    return dg.AssetCheckResult(
        passed=not lines,
        asset_key=table.name,
        check_name=WARNING_CHECKS[table.name][0],
        severity=dg.AssetCheckSeverity.WARN,
        description="; ".join(lines) or None,
    )
