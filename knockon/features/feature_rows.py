"""The rows of `features`: the result of the as-of join, beside the columns that SQL computes from it.

Most columns need no computing. They bypass DuckDB, which would only copy them.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.features.asof_join import AsOfJoin
from knockon.schema import FEATURES, Table
from knockon.schema.inputs import FEATURES_AT_ANY_TIME
from knockon.storage.database import query
from knockon.storage.parquet import ROW_GROUP, declared_schema


def feature_rows(db: DuckDBPyConnection) -> pa.RecordBatchReader:
    """At the horizons in the settings."""
    return _rows(db, "features/horizon_cutoffs", FEATURES)


def features_at(db: DuckDBPyConnection, cutoffs_query: str) -> pa.RecordBatchReader:
    """At any cutoffs, for which the query gives a list for each of the span's legs, in the order of `legs`."""
    return _rows(db, cutoffs_query, FEATURES_AT_ANY_TIME)


def _rows(db: DuckDBPyConnection, cutoffs_query: str, table: Table) -> pa.RecordBatchReader:
    """The rows always come in the same order, because a forecast's last digits depend on its position in a batch."""
    db.execute(f"create or replace table cutoff_lists as {query(cutoffs_query)}")
    formulas = (
        f"with rotation_inputs as ({query('features/rotation_inputs')}) from ({query('features/computed_inputs')})"
    )
    # DuckDB is given only the joined columns whose names appear in its queries.
    names_in_sql = set(re.findall(r"\w+", re.sub("--.*", "", formulas)))
    join = AsOfJoin.prepare(db, wanted=names_in_sql | {column.name for column in table.columns})
    joined_schema, pending = join.schema, deque[pa.RecordBatch]()
    sql_schema = pa.schema(field for field in joined_schema if field.name in names_in_sql)

    def batches_for_sql() -> Iterator[pa.RecordBatch]:
        for batch in join.batches():
            pending.append(batch)
            yield batch.select(sql_schema.names)

    # Given the reader itself, DuckDB would read a gigabyte ahead. Given only its C stream, it reads as it goes.
    stream = pa.RecordBatchReader.from_batches(sql_schema, batches_for_sql()).__arrow_c_stream__
    db.register(
        "joined_rows", SimpleNamespace(__arrow_c_stream__=stream, __arrow_c_schema__=sql_schema.__arrow_c_schema__)
    )
    db.execute("set streaming_buffer_size = '32MB'")
    # The text columns are enums, and are not cast so that they arrive as dictionary codes.
    computed_columns = [
        column.name if column.type == "varchar" else f"{column.name}::{column.type} as {column.name}"
        for column in table.columns
        if column.name not in joined_schema.names
    ]
    computed = db.sql(f"from ({formulas}) select {', '.join(computed_columns)}").to_arrow_reader(ROW_GROUP)
    schema = declared_schema(db.cursor(), table, [*joined_schema, *computed.schema])  # `db` is busy streaming
    return pa.RecordBatchReader.from_batches(schema, _zip_columns(pending, computed, schema))


def _zip_columns(
    pending: deque[pa.RecordBatch], computed: Iterable[pa.RecordBatch], schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    """Put each joined batch beside its computed rows. DuckDB keeps the rows' order, but not the batches' sizes."""
    ready: list[pa.RecordBatch] = []
    for batch in computed:
        ready.append(batch)
        while pending and sum(map(len, ready)) >= len(pending[0]):
            joined, results = pending.popleft(), pa.Table.from_batches(ready, batch.schema)
            parts, ready = (joined, results[: len(joined)]), results[len(joined) :].to_batches()
            columns = {name: part[name] for part in parts for name in part.schema.names}
            yield from pa.table([columns[name] for name in schema.names], schema=schema).combine_chunks().to_batches()
