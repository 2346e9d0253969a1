"""Writing Arrow batches as Parquet. On wide tables Arrow's writer takes a third of the time of DuckDB's."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

ROW_GROUP = 122_880  # the same as DuckDB's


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
