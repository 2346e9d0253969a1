"""What Dagster is told about an asset: its description, its code version, its data versions and its row counts."""

from typing import Any

import dagster as dg

from knockon.schema import Table
from knockon.storage.home import SIMULATED_NOTICE, Home
from knockon.storage.partitions import Partition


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


def stamp_version(partition: Partition) -> str:
    """A partition's data version is the hash of its output, from its stamp."""
    stamp = partition.stamp
    return stamp.output_hash if stamp else "not stored"


def as_table(records: list[dict[str, Any]]) -> dg.TableMetadataValue:
    return dg.MetadataValue.table([dg.TableRecord(record) for record in records])
