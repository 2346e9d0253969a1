"""What the assets with a partition for each month share."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import dagster as dg

from knockon.assets.checks import expectations_result
from knockon.assets.metadata import Results, month_results, row_metadata, stamp_version
from knockon.months import FIRST_MONTH
from knockon.progress import log, track
from knockon.schema import Table
from knockon.schema.expectations import EXPECTATIONS
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.storage.validation import CheckError

MONTHS = dg.MonthlyPartitionsDefinition(FIRST_MONTH, fmt="%Y-%m", end_offset=1)
# A range of months is a single run, so a station-year is read once and a backfill starts its processes once.
BY_MONTH: dict[str, Any] = {"partitions_def": MONTHS, "backfill_policy": dg.BackfillPolicy.single_run()}
PARALLEL_MONTHS = 2  # for the data tables, where one month alone leaves a core idle at times


def with_earlier_months(table: Table, months_back: int) -> dg.AssetDep:
    window = dg.TimeWindowPartitionMapping(start_offset=-months_back, allow_nonexistent_upstream_partitions=True)
    return dg.AssetDep(table.name, partition_mapping=window if months_back else None)


def build_months(
    home: Home, table: Table, months: list[str], build: Callable[[str], bool], parallel: int = 1
) -> list[str]:
    """Call `build` for each month, and return the months that it rebuilt."""
    rebuilt = []
    with ThreadPoolExecutor(parallel) as pool:
        outcomes: Iterator[bool] = pool.map(build, months) if parallel > 1 else map(build, months)
        for was_rebuilt, month in zip(track(outcomes, f"Building {table.name}", len(months)), months, strict=True):
            if was_rebuilt:
                rebuilt.append(month)
                log(f"{table.name} {month}: {PartitionSet.ending(home, table, month).rows:,} rows")
    return rebuilt


def materialise_tables(
    context: dg.AssetExecutionContext,
    home: Home,
    tables: Sequence[Table],
    months: list[str],
    build: Callable[[str], bool],
) -> Results:
    """Build data tables. A refused month does not keep the others from being stored, but it blocks later assets."""
    refusals = []

    def attempt(month: str) -> bool:
        try:
            return build(month)
        except CheckError as error:
            refusals.append(str(error))
            return False

    rebuilt = build_months(home, tables[0], months, attempt, PARALLEL_MONTHS)
    failure = " || ".join(sorted(refusals))
    if tables[0].name in EXPECTATIONS:
        yield expectations_result(home, tables[0], failure)
    if failure:
        raise CheckError(failure)
    yield from table_results(context, home, tables, months, rebuilt)


def table_results(
    context: dg.AssetExecutionContext, home: Home, tables: Sequence[Table], months: list[str], rebuilt: list[str]
) -> Results:
    """Some tables are built together, but a run may ask for only some of them."""
    for table in tables:
        if dg.AssetKey(table.name) in context.selected_asset_keys:
            versions = {
                month: stamp_version(Partition(home, table, month)) for month in [*context.partition_keys, *rebuilt]
            }
            yield from month_results(context, table.name, versions, row_metadata(home, table, months, rebuilt))
