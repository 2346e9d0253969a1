"""Parquet through Arrow, which keeps text dictionary-encoded, and writes wide tables three times as fast as DuckDB."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import IO, Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from knockon.schema import Table
from knockon.storage.database import with_declared_columns

ROW_GROUP = 122_880  # the same as DuckDB's


def declared_schema(db: DuckDBPyConnection, table: Table, fields: Iterable[pa.Field]) -> pa.Schema:
    """The table's declared columns and types. Text that is dictionary-encoded in `fields` stays so."""
    declared = db.sql(with_declared_columns(table)).to_arrow_table().schema
    encoded = {field.name: field for field in fields if pa.types.is_dictionary(field.type)}
    return pa.schema(encoded.get(field.name, field) for field in declared)


def declared_rows(table: Table, rows: list[dict[str, Any]]) -> pa.Table:
    """Records in the table's columns and types, with null for whatever one lacks."""
    with duckdb.connect() as db:
        return pa.Table.from_pylist(rows, declared_schema(db, table, []))


def text_columns_in(file: IO[bytes]) -> list[str]:
    return [field.name for field in pyarrow.parquet.read_schema(file) if pa.types.is_string(field.type)]


def read_since(paths: Sequence[Path], columns: Sequence[str], since: date) -> pa.Table:
    """The rows from a day on, of files that are in order of `flight_date`."""
    tables = []
    for path in paths:
        with path.open("rb") as file:
            parquet = pyarrow.parquet.ParquetFile(file, read_dictionary=text_columns_in(file))
            groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
            wanted = [index for index, group in enumerate(groups) if group.column(0).statistics.max >= since]
            tables.append(parquet.read_row_groups(wanted, columns, use_threads=False))
    rows = pa.concat_tables(tables)
    return rows[int(rows["flight_date"].to_numpy().searchsorted(np.datetime64(since))) :].combine_chunks()


def write_parquet(batches: pa.RecordBatchReader, path: Path, filtered_by: Sequence[str]) -> int:
    """Returns the number of rows. Only the columns that readers filter by get statistics."""
    text_columns = [field.name for field in batches.schema if "string" in str(field.type)]
    options = {
        "compression": "lz4",
        "use_dictionary": text_columns,
        "write_statistics": list(filtered_by),
        "store_schema": False,
    }
    with pyarrow.parquet.ParquetWriter(path, batches.schema, **options) as writer, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: None)
        for batch in batches:  # each batch is computed while the one before it is written
            writing.result()
            writing = pool.submit(writer.write_batch, batch)
        writing.result()
    return int(pyarrow.parquet.read_metadata(path).num_rows)
