"""What Dagster is told about an asset: its description, its code version, its data versions and its row counts."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg

from knockon.schema import Table
from knockon.storage.files import digest
from knockon.storage.home import SIMULATED_NOTICE, Home
from knockon.storage.partitions import Partition, PartitionSet

Results = Iterator[dg.MaterializeResult[Any] | dg.AssetMaterialization | dg.AssetCheckResult]
DATA_VERSION_TAG = "dagster/data_version"


def from_declaration(table: Table) -> dict[str, Any]:
    """The arguments of an asset that come from its table's declaration."""
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.published]
    return {
        "description": table.meaning,
        "code_version": str(table.code_version),
        "metadata": {"dagster/column_schema": dg.TableSchema(columns)},
    }


def with_notice(home: Home, metadata: dict[str, Any]) -> dict[str, Any]:
    """The metadata, with a note if the home holds simulated data."""
    return metadata | ({"note": SIMULATED_NOTICE} if home.is_simulated else {})


def row_metadata(home: Home, table: Table, months: list[str], rebuilt: list[str]) -> dict[str, Any]:
    rows = {month: PartitionSet.ending(home, table, month).rows for month in months}
    counts: dict[str, Any] = {"dagster/row_count": PartitionSet.of(home, table).rows, "rows_by_month": rows}
    if len(months) == 1:
        counts["dagster/partition_row_count"] = rows[months[0]]
    return with_notice(home, counts | {"rebuilt": ", ".join(rebuilt) or "nothing: already up to date"})


def stamp_version(partition: Partition) -> str:
    """A partition's data version is the hash of its output, from its stamp."""
    stamp = partition.stamp
    return stamp.output_hash if stamp else "not stored"


def month_results(
    context: dg.AssetExecutionContext, asset: str, data_versions: Mapping[str, str], metadata: dict[str, Any]
) -> Results:
    """Report the run's months, and any later ones that it rebuilt, each with its own data version.

    Dagster gives all the months of a run the one data version of the step's result. Where there are several, each is
    therefore reported again with its own, so that a later run of a single month is compared with the right version.
    """
    requested = list(context.partition_keys)
    is_single = len(requested) == 1
    version = data_versions[requested[0]] if is_single else digest(data_versions)
    yield dg.MaterializeResult(asset_key=asset, metadata=metadata, data_version=dg.DataVersion(version))
    others = {month: each for month, each in data_versions.items() if not (is_single and month == requested[0])}
    if others:
        # The result's tags hold the code version and the inputs' data versions, which Dagster needs on each event.
        latest = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=requested[:1])
        [record] = context.instance.fetch_materializations(latest, limit=1).records
        tags = dict(record.event_log_entry.tags or {})
        for month, each in others.items():
            yield dg.AssetMaterialization(
                asset, partition=month, metadata=metadata, tags=tags | {DATA_VERSION_TAG: each}
            )
