"""What the assets with a partition for each month share."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import dagster as dg

from knockon.assets.checks import check_alone, check_results
from knockon.assets.events import Events, finished, is_in_run, is_selected, month_materialised, requested_months
from knockon.assets.metadata import with_notice
from knockon.errors import UserError
from knockon.progress import log, track
from knockon.report import data_docs
from knockon.schema import Table
from knockon.storage.check_results import record_refusal
from knockon.storage.home import Home
from knockon.storage.partitions import Partition, PartitionSet
from knockon.storage.row_changes import RowChanges
from knockon.storage.validation import CheckError

PARALLEL_MONTHS = 2  # for the data tables, where one month alone leaves a core idle at times

Outcome = RowChanges | bool | None  # of building a month: false if there was nothing to do


def with_other_months(context: dg.AssetExecutionContext, months: list[str], stored: Sequence[str]) -> list[str]:
    """A run that publishes also revisits every other stored month, so the warehouse never mixes old and new settings.

    Building a month that is up to date only reads its stamps.
    """
    return sorted({*months, *stored}) if is_in_run(context, "warehouse") else months


def build_months(
    home: Home, table: Table, months: list[str], build: Callable[[str], Outcome], parallel: int = 1, owner: str = ""
) -> dict[str, Outcome]:
    """Call `build` for each month, and return the outcomes of those that it rebuilt."""
    rebuilt: dict[str, Outcome] = {}
    with ThreadPoolExecutor(parallel) as pool:
        outcomes = pool.map(build, months) if parallel > 1 else map(build, months)
        for outcome, month in zip(track(outcomes, f"Building {table.name}", len(months)), months, strict=True):
            if outcome:
                rebuilt[month] = outcome
                rows = PartitionSet.ending(home, table, month).owned_by(owner).rows
                changes = f" ({outcome})" if isinstance(outcome, RowChanges) else ""
                log(f"{table.name} {month}{f' of {owner}' if owner else ''}: {rows:,} rows{changes}")
    return rebuilt


def materialise_tables(
    context: dg.AssetExecutionContext,
    home: Home,
    tables: Sequence[Table],
    months: list[str],
    build: Callable[[str], Outcome],
    other_months: Sequence[str],
) -> Events:
    """Build data tables. A refused month does not keep the others from being stored, but it blocks later assets."""
    requested, table, failures = requested_months(context), tables[0], {}
    if not context.selected_asset_keys:
        yield from check_alone(context, home, table, requested)
        yield from finished(context)
        return

    def attempt(month: str) -> Outcome:
        partition = Partition(home, table, month)
        try:
            outcome = build(month)
        except UserError as error:
            if month not in months:
                log(f"Warning: {table.name} {month} could not be brought up to date: {error}")
                return None
            failures[month] = str(error)
            record_refusal(partition, (error if isinstance(error, CheckError) else CheckError(str(error))).result)
            return None
        if month in months:
            record_refusal(partition, None)
        return outcome

    visited = with_other_months(context, months, other_months)
    rebuilt = build_months(home, table, visited, attempt, PARALLEL_MONTHS)
    reported = sorted({*requested, *rebuilt, *failures})
    for each in tables:
        yield from stored_months(context, home, each, [month for month in reported if month not in failures], rebuilt)
    yield from check_results(context, home, table, reported, rebuilt)
    if failures:
        data_docs.build(home)
        raise CheckError(" || ".join(failures[month] for month in sorted(failures)))
    yield from finished(context)


def stored_months(
    context: dg.AssetExecutionContext,
    home: Home,
    table: Table,
    months: list[str],
    rebuilt: Mapping[str, Outcome],
    owner: str = "",
    asset: str = "",
) -> Events:
    """Report those of the months that are stored. Tables are built together, but a run may ask for only some."""
    asset = asset or table.name
    for month in months if is_selected(context, asset) else []:
        stamp = Partition(home, table, month, owner).stamp
        # A month of weather may hold nothing but its neighbours' days.
        if stamp and (stamp.rows or table.published_rows == "true"):
            metadata: dict[str, Any] = {"dagster/partition_row_count": stamp.rows, "is_rebuilt": month in rebuilt}
            if isinstance(changes := rebuilt.get(month), RowChanges) and table.key:
                metadata |= {f"rows_{name}": count for name, count in changes.counts.items()}
            yield from month_materialised(context, asset, month, stamp.output_hash, with_notice(home, metadata))
