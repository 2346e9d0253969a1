"""Reading delimited text, as the publishers write it and as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv

from knockon.sources.containers import ReadError, SourceFile, check_size
from knockon.sources.file_format import OWN, Layout
from knockon.sources.last_row import may_be_cut
from knockon.sources.text_columns import TEXT, concatenated, encoded

MAX_LINE_BYTES = 2**16  # the publishers' longest line is a header of about 3,000
MAX_ROWS = 20_000_000  # a year of flights has 8 million
MAX_RAGGED_LINES = 1_100_000  # more than a spreadsheet holds
HEADER_SEARCH_LINES = 30
BLOCK_BYTES = 2**21
BLOCKS_PER_BATCH = 8
DELIMITERS = ",;\t|"
LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n|$)|\r\n?|\n")
LONG_LINE = f"it has a line over the limit of {MAX_LINE_BYTES:,} characters"


class DataStart(NamedTuple):
    offset: int
    delimiter: str


def check_row_count(file: SourceFile, count: int) -> None:
    if count > MAX_ROWS:
        raise ReadError(file, f"it is over the limit of {MAX_ROWS:,} rows: split it by month")


def why_not_text(stream: io.BufferedReader) -> str | None:
    first_line = LINE.match(stream.peek())
    if not first_line:
        return "it is empty"
    if b"\0" in first_line[0]:
        return "it is not UTF-8 text: if it holds flights or weather, save it as CSV UTF-8"
    return LONG_LINE if len(first_line[0]) > MAX_LINE_BYTES else None


def possible_headers(stream: io.BufferedReader) -> Iterator[tuple[list[str], DataStart]]:
    """Each of the first lines, split by each delimiter that it has."""
    for _, match in zip(range(HEADER_SEARCH_LINES), LINE.finditer(stream.peek()), strict=False):
        line = _decode(match[0][:MAX_LINE_BYTES])
        for delimiter in (each for each in DELIMITERS if each in line):
            yield _split(line, delimiter), DataStart(match.end(), delimiter)


def read_rows(file: SourceFile, stream: io.BufferedReader, start: DataStart, layout: Layout) -> pa.Table:
    """The rows in the form of `TextRows`."""
    positions, delimiter = layout.positions, start.delimiter
    wanted = [str(index) for index in positions.values()]
    ragged: list[str] = []

    def keep_ragged(row: pyarrow.csv.InvalidRow) -> str:
        ragged.extend(re.split("[\r\n]+", row.text))  # a stray quote joins the lines after it into one row
        return "skip" if len(ragged) <= MAX_RAGGED_LINES else "error"

    names = [str(index) for index in range(len(layout.header))]
    parse = pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=keep_ragged)
    convert = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
    )
    batches, waiting, count, block = [], [pa.schema(dict.fromkeys(wanted, pa.string())).empty_table()], 0, b""

    def encode_waiting() -> None:
        columns = pa.concat_tables(waiting).columns
        batches.append(pa.table([encoded(column) for column in columns], list(positions)))
        del waiting[1:]

    for block in _blocks(file, stream, start.offset):
        read = pyarrow.csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False)
        try:
            waiting.append(pyarrow.csv.read_csv(pa.py_buffer(block), read, parse, convert))
        except pa.ArrowInvalid as error:
            too_many = f"over the limit of {MAX_RAGGED_LINES:,} rows have more or fewer fields than the header"
            raise ReadError(file, too_many if len(ragged) > MAX_RAGGED_LINES else str(error)) from error
        check_row_count(file, count := count + waiting[-1].num_rows)
        if len(waiting) > BLOCKS_PER_BATCH:
            encode_waiting()
    encode_waiting()

    rows, unfinished = concatenated(batches), block[_end_of_lines(block, 0, len(block)) :].decode()
    others = list(_read_ragged(layout, delimiter, ragged, count, unfinished))
    last_field = next((field for field, index in positions.items() if index == len(names) - 1), None)
    # A closing quote shows that the last value is whole.
    is_open = last_field and unfinished.strip() and unfinished not in ragged[-1:] and not unfinished.endswith('"')
    is_open = is_open and not str(last_field).startswith(OWN)
    if last_field and is_open and count and may_be_cut(rows, last_field, layout.format.parser.partner_fields):
        others += [row | {"damaged_line": unfinished, "is_cut": "1"} for row in rows[-1:].to_pylist()]
        rows = rows[:-1]
    if not others:
        return rows
    schema = pa.schema(dict.fromkeys([*positions, "damaged_line", "is_cut"], TEXT))
    return concatenated([rows, pa.Table.from_pylist(others, schema)])


def _blocks(file: SourceFile, stream: io.BufferedReader, offset: int) -> Iterator[bytes]:
    """The text from an offset, in blocks of whole lines. Raises as soon as a limit is passed."""
    if stream.seekable():
        check_size(file, stream.seek(0, io.SEEK_END))
        stream.seek(0)
    stream.read(offset)
    while block := stream.read(BLOCK_BYTES):
        while not block.endswith((b"\n", b"\r")) and (rest := LINE.match(stream.peek())):
            _check_line_lengths(file, block)
            block += stream.read(rest.end())
        _check_line_lengths(file, block)
        yield block if block.isascii() else _decode(block).encode() or b"\n"


def _check_line_lengths(file: SourceFile, block: bytes) -> None:
    start = 0
    while len(block) - start >= MAX_LINE_BYTES:
        start = _end_of_lines(block, start, start + MAX_LINE_BYTES)
        if start == 0:
            raise ReadError(file, LONG_LINE)


def _end_of_lines(block: bytes, start: int, stop: int) -> int:
    """Where the last whole line in this part of the block ends, or 0 if there is none."""
    return block.rfind(b"\n", start, stop) + 1 or block.rfind(b"\r", start, stop) + 1


def _decode(content: bytes) -> str:
    """BTS files from 2001 hold stray bytes in tail numbers. Escaping them keeps those aircraft apart."""
    return content.decode("utf-8-sig", errors="backslashreplace")


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])


def _read_ragged(
    layout: Layout, delimiter: str, lines: list[str], whole_rows: int, unfinished_line: str
) -> Iterator[dict[str, str | None]]:
    """Read the rows with too few or too many fields.

    If many rows are short, a spreadsheet has dropped their empty last fields. If only a few are, they are damaged.
    """
    width, positions = max(index for index, name in enumerate(layout.header) if name.strip()) + 1, layout.positions
    rows = [(line, cells) for line in lines if any(map(str.strip, cells := _split(line, delimiter)))]
    is_trimmed = sum(len(cells) < width for _, cells in rows) >= max(2, 0.01 * whole_rows)
    for line, cells in rows:
        is_cut = len(cells) < width and line == unfinished_line
        is_short = is_cut or (len(cells) < width and not is_trimmed)
        is_damaged = is_short or any(cells[width:]) or line.count('"') % 2 == 1
        row: dict[str, str | None] = {field: cells[index] for field, index in positions.items() if index < len(cells)}
        yield row | {"damaged_line": line if is_damaged else None, "is_cut": "1" if is_cut else None}
