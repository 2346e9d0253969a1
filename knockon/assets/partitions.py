"""The monthly partitions, and how an asset depends on earlier ones."""

from typing import Any

import dagster as dg

from knockon.months import FIRST_MONTH
from knockon.schema import Table

MONTHS = dg.MonthlyPartitionsDefinition(FIRST_MONTH, fmt="%Y-%m", end_offset=1)
# A range of months is a single run, so a station-year is read once and a backfill starts its processes once.
SINGLE_RUN = dg.BackfillPolicy.single_run()
BY_MONTH: dict[str, Any] = {"partitions_def": MONTHS, "backfill_policy": SINGLE_RUN}


def with_earlier_months(table: Table, months_back: int) -> dg.AssetDep:
    window = dg.TimeWindowPartitionMapping(start_offset=-months_back, allow_nonexistent_upstream_partitions=True)
    return dg.AssetDep(table.name, partition_mapping=window if months_back else None)
