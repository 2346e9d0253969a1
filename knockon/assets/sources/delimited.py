"""Delimited text, zipped or not, as the publishers write it and as spreadsheets save it."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, TextIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.csv
from isal import isal_zlib

from knockon.assets.sources.layouts import BTS, LCD, Layout
from knockon.errors import UserError

MAX_FILE_BYTES = 4 * 2**30  # a month of BTS records is under 0.4 GiB
MAX_LINE_CHARS = 2**16  # their longest line is a header of about 3,000
MAX_ZIP_MEMBERS = 10_000
MAX_LINES = 20_000_000  # a year of flights has 8 million
MAX_RAGGED_LINES = 1_100_000  # more than a spreadsheet holds
TITLE_LINES = 30
BLOCK_CHARS = 2**20
INFLATE_ERROR = cast(type[Exception], isal_zlib.error)
EVERYDAY_HEADERS = ("carrier", "flight_number", "tail")
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class TextFile:
    """A file, or one member of a zip. A member is only ever opened as a stream, so its name never becomes a path."""

    path: Path
    size: int  # in bytes, unzipped
    member: str | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with _zip_faults(self.path), self.path.open("rb") as file:
            stream = file if self.member is None else _open_member(file, self.member)
            # BTS files from 2001 hold stray bytes in tail numbers; escaping them keeps those aircraft apart.
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="backslashreplace") as text:
                yield text


@dataclass(frozen=True)
class Sheet:
    """A text file with a header that knockon knows."""

    file: TextFile
    layout: Layout
    header: list[str]
    delimiter: str
    lines_before_data: int


def _open_member(file: BinaryIO, name: str) -> IO[bytes]:
    """zipfile still checks the sizes and the checksum. ISA-L inflates three times as fast as its zlib."""
    archive = zipfile.ZipFile(file)
    member = archive.open(name)
    if archive.getinfo(name).compress_type == zipfile.ZIP_DEFLATED:
        vars(member)["_decompressor"] = isal_zlib.decompressobj(-zlib.MAX_WBITS)
    return member


@contextmanager
def _zip_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, INFLATE_ERROR, EOFError, NotImplementedError) as error:
        raise UserError(f"{path.name} is a damaged or incomplete zip ({error}): fetch it again") from error


def find_sheets(path: Path) -> list[Sheet]:
    """The BTS and LCD tables in a file. Its content decides, not its name."""
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\x03\x04"
    if not is_zip:
        files = [TextFile(path, path.stat().st_size)]
    else:
        with _zip_faults(path), zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
        if len(members) > MAX_ZIP_MEMBERS:
            raise UserError(f"{path.name} holds more than the limit of {MAX_ZIP_MEMBERS:,} files")
        if any(member.flag_bits & 1 for member in members):
            raise UserError(f"{path.name} is encrypted: unzip it first")
        # zipfile never reads past a declared size.
        files = [TextFile(path, member.file_size, member.filename) for member in members]
    sheets = [sheet for file in files if (sheet := _find_header(file))]
    if sheets and sum(file.size for file in files) > MAX_FILE_BYTES:
        raise UserError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 2**30} GiB unzipped: split it by month")
    return sheets


def _find_header(file: TextFile) -> Sheet | None:
    with file.open() as text:
        for number in range(1, TITLE_LINES + 1):
            line = text.readline(MAX_LINE_CHARS)
            is_csv = Path(file.member or file.name).suffix.lower() in (".csv", ".tsv")
            if "\0" in line:
                if is_csv and not (file.member or "").startswith("__MACOSX"):
                    raise UserError(f"{file.name} is not UTF-8 text: save it as CSV UTF-8")
                return None
            if len(line) == MAX_LINE_CHARS and is_csv:
                raise _long_line(file)
            for delimiter in filter(line.__contains__, DELIMITERS):
                header = _split(line, delimiter)
                layout = max((BTS, LCD), key=lambda layout: len(layout.positions(header)))
                if _is_telling(layout, header):
                    return Sheet(file, layout, header, delimiter, number)
    return None


def _is_telling(layout: Layout, header: list[str]) -> bool:
    """Other tables have a station or an origin too, so ask for a field that only these sources have."""
    common = {"year", "month_number", "day_of_month", "origin", "dest", "station", "stamp", "latitude", "longitude"}
    found = layout.positions([name for name in header if name.strip().lower() not in EVERYDAY_HEADERS]).keys()
    return len(layout.positions(header)) >= 2 and bool(found - common)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _long_line(file: TextFile) -> UserError:
    return UserError(f"{file.name} has a line over the limit of {MAX_LINE_CHARS:,} characters")


def _blocks(sheet: Sheet) -> Iterator[bytes]:
    """The text below the header in runs of whole lines, up to the first line that is too long."""
    with sheet.file.open() as text:
        for _ in range(sheet.lines_before_data):
            text.readline()
        lines = 0
        while block := text.read(BLOCK_CHARS) + text.readline(MAX_LINE_CHARS):
            content = block.encode()
            lines += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
            if lines > MAX_LINES:
                raise UserError(f"{sheet.file.name} is over the limit of {MAX_LINES:,} lines: split it by month")
            start = 0
            while len(block) - start >= MAX_LINE_CHARS:
                start = block.rfind("\n", start, start + MAX_LINE_CHARS) + 1
                if start == 0:
                    raise _long_line(sheet.file)
            yield content


def read_rows(sheet: Sheet) -> pa.Table:
    """Every row as text under the layout's field names. A row that cannot be split also has `damaged_line`."""
    return pa.concat_tables(_batches(sheet))


def _batches(sheet: Sheet) -> Iterator[pa.Table]:
    places = {field: found[0] for field, found in sheet.layout.positions(sheet.header).items()}
    schema = pa.schema([(field, pa.string()) for field in (*sheet.layout.fields, "damaged_line")])
    wanted = [str(places.get(field, field)) for field in schema.names]
    ragged: list[str] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.extend(row.text.split("\n"))  # a stray quote swallows the lines after it
        return "skip" if len(ragged) <= MAX_RAGGED_LINES else "error"

    names = [str(index) for index in range(len(sheet.header))]
    parse = pyarrow.csv.ParseOptions(delimiter=sheet.delimiter, invalid_row_handler=set_aside)
    convert = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(wanted, pa.string()),
        include_columns=wanted,
        include_missing_columns=True,
        strings_can_be_null=True,
        null_values=[""],
        check_utf8=False,
    )
    rows, content = 0, b""
    for content in _blocks(sheet):
        read = pyarrow.csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False)
        try:
            batch = pyarrow.csv.read_csv(pa.py_buffer(content), read, parse, convert)
        except pa.ArrowInvalid as error:
            too_many = f"over the limit of {MAX_RAGGED_LINES:,} rows have more or fewer fields than the header"
            raise UserError(f"{sheet.file.name}: {too_many if len(ragged) > MAX_RAGGED_LINES else error}") from error
        rows += batch.num_rows
        yield batch.rename_columns(schema.names)
    unfinished_line = content.rpartition(b"\n")[2].decode()
    yield pa.Table.from_pylist(list(_mend(sheet, ragged, places, rows, unfinished_line)), schema)


def _mend(
    sheet: Sheet, lines: list[str], places: dict[str, int], whole_rows: int, unfinished_line: str
) -> Iterator[dict[str, str | None]]:
    """Rows with too few or too many fields. A spreadsheet drops empty fields from many rows; damage is rare."""
    width = max(index for index, name in enumerate(sheet.header) if name.strip()) + 1
    rows = [(line, cells) for line in lines if any(map(str.strip, cells := _split(line, sheet.delimiter)))]
    is_trimmed = sum(len(cells) < width for _, cells in rows) >= max(2, 0.01 * whole_rows)
    for line, cells in rows:
        is_cut = len(cells) < width and (line == unfinished_line or not is_trimmed)
        is_damaged = is_cut or any(cells[width:]) or line.count('"') % 2 == 1
        row = {field: cells[index] or None for field, index in places.items() if index < len(cells)}
        yield row | {"damaged_line": line if is_damaged else None}


def read_to_end(sheet: Sheet) -> None:
    """Raise unless the file is whole: a zip's checksum holds, and the last row has all its fields."""
    last_line = ""
    for block in _blocks(sheet):
        last_line = block.rpartition(b"\n")[2].decode()
    if last_line and len(_split(last_line, sheet.delimiter)) < len(sheet.header):
        raise UserError(f"{sheet.file.name} ends in the middle of a row")
