"""Read each distinct spelling in a column once. A month of flights has a few thousand, in half a million rows."""

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from knockon.assets.gathering import Values
from knockon.assets.storage.engine import query


def encoded(column: pa.ChunkedArray) -> pa.DictionaryArray:
    return pc.dictionary_encode(column).combine_chunks()


def interpret(db: DuckDBPyConnection, rows: pa.Table, name: str) -> dict[str, pa.Array]:
    """What a query over the table `spellings` makes of each row.

    Each of its columns must read just the column of the same name. A struct stands for its fields.
    """
    columns = {field: encoded(rows[field]) for field in rows.schema.names}
    size = 1 + max(len(column.dictionary) for column in columns.values())
    distinct = {field: column.dictionary for field, column in columns.items()}
    padded = {field: pa.concat_arrays([one, pa.nulls(size - len(one), one.type)]) for field, one in distinct.items()}
    db.register("spellings", pa.table(padded))
    meanings, results = db.sql(query(name)).to_arrow_table(), {}
    for field in meanings.schema.names:
        places = columns[field].indices.fill_null(size - 1).to_numpy().astype("int64")
        meaning = meanings.select([field]).flatten()
        for part in meaning.schema.names:
            results[part.rpartition(".")[2]] = Values.of(meaning[part].combine_chunks()).take(places)
    return results
