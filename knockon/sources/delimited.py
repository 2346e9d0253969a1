"""Reading delimited text, as the publishers write it and as spreadsheets save it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from knockon.errors import UserError
from knockon.sources.file_format import FileFormat
from knockon.sources.formats import FORMATS
from knockon.sources.text_files import MAX_FILE_BYTES, TextFile, text_files_in

MAX_LINE_CHARS = 2**16  # the publishers' longest line is a header of about 3,000
MAX_LINES = 20_000_000  # a year of flights has 8 million
MAX_RAGGED_LINES = 1_100_000  # more than a spreadsheet holds
HEADER_SEARCH_LINES = 30
BLOCK_CHARS = 2**20
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class SourceTable:
    """A text file whose header belongs to one of the known formats."""

    file: TextFile
    format: FileFormat
    header: list[str]
    delimiter: str
    lines_before_data: int


def find_tables(path: Path) -> list[SourceTable]:
    files = text_files_in(path)
    tables = [table for file in files if (table := _find_header(file))]
    if tables and sum(file.size for file in files) > MAX_FILE_BYTES:
        raise UserError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 2**30} GiB unzipped: split it by month")
    return tables


def _find_header(file: TextFile) -> SourceTable | None:
    is_csv = Path(file.member or file.name).suffix.lower() in (".csv", ".tsv")
    with file.open() as text:
        for number in range(1, HEADER_SEARCH_LINES + 1):
            line = text.readline(MAX_LINE_CHARS)
            if "\0" in line:
                if is_csv and not (file.member or "").startswith("__MACOSX"):
                    raise UserError(f"{file.name} is not UTF-8 text: save it as CSV UTF-8")
                return None
            if len(line) == MAX_LINE_CHARS and is_csv:
                raise _long_line_error(file)
            for delimiter in (each for each in DELIMITERS if each in line):
                header = _split(line, delimiter)
                closest = max(FORMATS, key=lambda format: len(format.positions(header)))
                if closest.recognises(header):
                    return SourceTable(file, closest, header, delimiter, number)
    return None


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _long_line_error(file: TextFile) -> UserError:
    return UserError(f"{file.name} has a line over the limit of {MAX_LINE_CHARS:,} characters")


def _blocks(table: SourceTable) -> Iterator[bytes]:
    """The text below the header, in blocks of whole lines. Raises as soon as a limit is passed."""
    with table.file.open() as text:
        for _ in range(table.lines_before_data):
            text.readline()
        lines = 0
        while block := text.read(BLOCK_CHARS) + text.readline(MAX_LINE_CHARS):
            content = block.encode()
            lines += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
            if lines > MAX_LINES:
                raise UserError(f"{table.file.name} is over the limit of {MAX_LINES:,} lines: split it by month")
            start = 0
            while len(block) - start >= MAX_LINE_CHARS:
                start = block.rfind("\n", start, start + MAX_LINE_CHARS) + 1
                if start == 0:
                    raise _long_line_error(table.file)
            yield content


def read_rows(table: SourceTable) -> pa.Table:
    """Every row as text, under the format's field names. A row that cannot be split also has `damaged_line`."""
    return pa.concat_tables(_batches(table))


def _batches(table: SourceTable) -> Iterator[pa.Table]:
    positions = {field: found[0] for field, found in table.format.positions(table.header).items()}
    schema = pa.schema([(field, pa.string()) for field in (*table.format.fields, "damaged_line")])
    wanted = [str(positions.get(field, field)) for field in schema.names]
    ragged: list[str] = []

    def keep_ragged(row: pyarrow.csv.InvalidRow) -> str:
        ragged.extend(row.text.split("\n"))  # a stray quote joins the lines after it into one row
        return "skip" if len(ragged) <= MAX_RAGGED_LINES else "error"

    names = [str(index) for index in range(len(table.header))]
    parse = pyarrow.csv.ParseOptions(delimiter=table.delimiter, invalid_row_handler=keep_ragged)
    convert = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(wanted, pa.string()),
        include_columns=wanted,
        include_missing_columns=True,
        strings_can_be_null=True,
        null_values=[""],
        check_utf8=False,
    )
    rows, content = 0, b""
    for content in _blocks(table):
        read = pyarrow.csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False)
        try:
            batch = pyarrow.csv.read_csv(pa.py_buffer(content), read, parse, convert)
        except pa.ArrowInvalid as error:
            too_many = f"over the limit of {MAX_RAGGED_LINES:,} rows have more or fewer fields than the header"
            raise UserError(f"{table.file.name}: {too_many if len(ragged) > MAX_RAGGED_LINES else error}") from error
        rows += batch.num_rows
        yield batch.rename_columns(schema.names)
    unfinished_line = content.rpartition(b"\n")[2].decode()
    yield pa.Table.from_pylist(list(_read_ragged(table, ragged, positions, rows, unfinished_line)), schema)


def _read_ragged(
    table: SourceTable, lines: list[str], positions: dict[str, int], whole_rows: int, unfinished_line: str
) -> Iterator[dict[str, str | None]]:
    """Read the rows with too few or too many fields.

    If many rows are short, a spreadsheet has dropped their empty last fields. If only a few are, they are damaged.
    """
    width = max(index for index, name in enumerate(table.header) if name.strip()) + 1
    rows = [(line, cells) for line in lines if any(map(str.strip, cells := _split(line, table.delimiter)))]
    is_trimmed = sum(len(cells) < width for _, cells in rows) >= max(2, 0.01 * whole_rows)
    for line, cells in rows:
        is_cut = len(cells) < width and (line == unfinished_line or not is_trimmed)
        is_damaged = is_cut or any(cells[width:]) or line.count('"') % 2 == 1
        row = {field: cells[index] or None for field, index in positions.items() if index < len(cells)}
        yield row | {"damaged_line": line if is_damaged else None}


def check_complete(table: SourceTable) -> None:
    """Raise unless the file is whole: a zip's checksum holds, and the last row has all its fields."""
    last_line = ""
    for block in _blocks(table):
        last_line = block.rpartition(b"\n")[2].decode()
    if last_line and len(_split(last_line, table.delimiter)) < len(table.header):
        raise UserError(f"{table.file.name} ends in the middle of a row")
