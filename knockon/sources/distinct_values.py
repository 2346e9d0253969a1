"""Parse each distinct value of a column once. A month of flights has half a million rows, but few distinct values."""

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.storage.arrow_columns import MaskedColumn
from knockon.storage.database import fetch_table


def dictionary_encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    return pc.dictionary_encode(column).combine_chunks()


def parse_distinct_values(db: DuckDBPyConnection, rows: pa.Table, query_name: str) -> dict[str, pa.Array]:
    """Run a query over the table `distinct_values`, and spread its results back over the rows.

    Each column of the query must depend only on the input column of the same name. If it is a struct, each of its
    fields becomes a column of the result.
    """
    columns = {name: dictionary_encoded(rows[name]) for name in rows.schema.names}
    # Nulls pad every column to one length, and the last row stands for a null in the input.
    size = 1 + max(len(column.dictionary) for column in columns.values())
    padded = {
        name: pa.concat_arrays([column.dictionary, pa.nulls(size - len(column.dictionary), column.dictionary.type)])
        for name, column in columns.items()
    }
    db.register("distinct_values", pa.table(padded))
    parsed, results = fetch_table(db, query_name), {}
    for name in parsed.schema.names:
        indices = columns[name].indices.fill_null(size - 1).to_numpy().astype("int64")
        fields = parsed.select([name]).flatten()
        for field in fields.schema.names:
            results[field.rpartition(".")[2]] = MaskedColumn.of(fields[field].combine_chunks()).take(indices)
    return results
