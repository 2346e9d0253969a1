"""Reading Parquet files and Excel workbooks. Their values become text, so that one parser serves every file."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from knockon.sources.containers import ReadError, SourceFile
from knockon.sources.delimited import check_row_count
from knockon.sources.file_format import Layout
from knockon.sources.text_columns import TEXT

BATCH_ROWS = 2**18
MAX_SHEET_COLUMNS = 256  # BTS's widest table has 119
EXCEL_DAY_ZERO = datetime(1899, 12, 31)


def open_parquet(file: SourceFile, stream: IO[bytes]) -> pyarrow.parquet.ParquetFile:
    with _explaining_errors(file, "Parquet file"):
        return pyarrow.parquet.ParquetFile(stream)


def read_parquet(file: SourceFile, parquet: pyarrow.parquet.ParquetFile, layout: Layout) -> pa.Table:
    check_row_count(file, parquet.metadata.num_rows)
    names = {field: layout.header[index] for field, index in layout.positions.items()}
    with _explaining_errors(file, "Parquet file"):
        batches = [
            pa.record_batch({field: _as_text(batch[name]) for field, name in names.items()})
            for batch in parquet.iter_batches(BATCH_ROWS, columns=list(names.values()), use_threads=False)
        ]
    return pa.Table.from_batches(batches, pa.schema(dict.fromkeys(names, TEXT)))


def _as_text(column: pa.Array) -> pa.DictionaryArray:
    encoded = pc.dictionary_encode(column)
    texts = pa.array(map(_text_of, encoded.dictionary.to_pylist()), pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices.cast(pa.int32()), texts)


def sheets_of(file: SourceFile, stream: IO[bytes]) -> Iterator[tuple[SourceFile, Iterator[list[str]]]]:
    """Each sheet, with its rows. A formula gives the value that was saved with it."""
    import openpyxl

    with _explaining_errors(file, "workbook"), warnings.catch_warnings(action="ignore"):
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        for sheet in workbook.worksheets:
            yield file.inside(sheet.title), _rows_of(file, sheet)


def _rows_of(file: SourceFile, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    with _explaining_errors(file, "workbook"):
        for count, cells in enumerate(sheet.iter_rows(values_only=True)):
            check_row_count(file, count)
            yield [_text_of(_as_duration(cell)) for cell in cells[:MAX_SHEET_COLUMNS]]


def _as_duration(cell: Any) -> Any:
    """Excel holds a time of 24:00 or later as a date at the start of 1900."""
    return cell - EXCEL_DAY_ZERO if isinstance(cell, datetime) and cell.year == 1900 else cell


def read_sheet(rows: Iterator[list[str]], layout: Layout) -> pa.Table:
    indices = list(layout.positions.values())
    kept = [[cells[index] if index < len(cells) else "" for index in indices] for cells in rows if any(cells)]
    return pa.table({field: pa.array([row[at] for row in kept], TEXT) for at, field in enumerate(layout.positions)})


def _text_of(value: Any) -> str:
    if isinstance(value, timedelta):
        minutes = round(value.total_seconds() / 60)
        return f"{minutes // 60}:{minutes % 60:02}"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


@contextmanager
def _explaining_errors(file: SourceFile, kind: str) -> Iterator[None]:
    try:
        yield
    except ReadError:
        raise
    except Exception as error:  # on a damaged file, openpyxl raises whatever its XML and zip libraries do
        raise ReadError(file, f"it is a damaged {kind} ({error}): save or fetch it again") from error
