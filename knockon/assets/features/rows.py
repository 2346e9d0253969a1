"""The rows of `features`: what was planned, what was looked up, and what SQL computes from those.

Most columns need no computing. They go round DuckDB, which would only copy them.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.features.informing import Informer
from knockon.assets.schema import FEATURES
from knockon.assets.storage.engine import ROW_GROUP, query, rows_of


def feature_rows(db: DuckDBPyConnection) -> pa.RecordBatchReader:
    """The rows always come in the same order, since a forecast's last digits depend on its place in a batch."""
    declared = db.sql(rows_of(FEATURES, [])).to_arrow_table().schema
    formulas = f"with cutoffs as ({query('features/cutoffs')}) from ({query('features/features')})"
    words = set(re.findall(r"\w+", re.sub("--.*", "", formulas)))
    informer = Informer.of(db, words | set(declared.names))
    given, held = informer.rows(informer.order[:0]).schema, deque[pa.RecordBatch]()
    read = pa.schema(field for field in given if field.name in words)

    def feed() -> Iterator[pa.RecordBatch]:
        for batch in informer.batches():
            held.append(batch)
            yield batch.select(read.names)

    # Handed a reader itself, DuckDB would read a gigabyte ahead.
    stream = pa.RecordBatchReader.from_batches(read, feed()).__arrow_c_stream__
    db.register("informed", SimpleNamespace(__arrow_c_stream__=stream, __arrow_c_schema__=read.__arrow_c_schema__))
    db.execute("set streaming_buffer_size = '32MB'")
    rest = [
        name if type == "varchar" else f"{name}::{type} as {name}"
        for name, type in ((column.name, column.type) for column in FEATURES.columns)
        if name not in given.names
    ]
    computed = db.sql(f"select {', '.join(rest)} from ({formulas})").to_arrow_reader(ROW_GROUP)
    coded = {field.name: field for field in (*given, *computed.schema) if pa.types.is_dictionary(field.type)}
    schema = pa.schema(coded.get(field.name, field) for field in declared)
    return pa.RecordBatchReader.from_batches(schema, _side_by_side(held, computed, schema))


def _side_by_side(
    held: deque[pa.RecordBatch], computed: Iterable[pa.RecordBatch], schema: pa.Schema
) -> Iterator[pa.RecordBatch]:
    """DuckDB keeps the order of the rows, but not the size of the batches. Those of `held` are restored."""
    ready: list[pa.RecordBatch] = []
    for batch in computed:
        ready.append(batch)
        while held and sum(map(len, ready)) >= len(held[0]):
            given, results = held.popleft(), pa.Table.from_batches(ready, batch.schema)
            parts, ready = (given, results[: len(given)]), results[len(given) :].to_batches()
            columns = {name: part[name] for part in parts for name in part.schema.names}
            yield from pa.table([columns[name] for name in schema.names], schema=schema).combine_chunks().to_batches()
