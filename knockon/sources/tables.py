"""Find the tables of flights or weather in a file, whatever holds them, and say why anything else is passed over."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from knockon.sources import delimited, taf_bulletins, typed_files
from knockon.sources.containers import OpenFile, PassedOver, ReadError, SourceFile, files_in
from knockon.sources.file_format import Layout, ParsedFile, TextRows
from knockon.sources.formats.taf_bulletin import TAF_BULLETIN
from knockon.sources.headers import recognise as recognise_source
from knockon.sources.text_columns import concatenated, repeated_text, with_texts_changed
from knockon.storage.settings import DateOrder

NO_HEADER = "it has no header of flights or weather"

Recogniser = Callable[[tuple[str, ...]], Layout | str | None]


@dataclass(frozen=True)
class SourceTable:
    """It can be read once, and only until the next table is asked for."""

    file: SourceFile
    layout: Layout
    reader: Callable[[Layout], pa.Table]

    def read_rows(self) -> pa.Table:
        return self.reader(self.layout)

    def read(self, date_order: DateOrder | None, today: date | None = None) -> TextRows:
        rows, layout = concatenated([self.read_rows()]), self.layout
        marks = layout.format.null_marks
        for field in layout.columns if marks else ():
            if pc.any(pc.is_in(pc.utf8_trim_whitespace(rows[field].chunk(0).dictionary), pa.array(marks))).as_py():
                rows = with_texts_changed(rows, field, lambda text: "" if text.strip() in marks else text)
        headers = {field: layout.header[index].strip() for field, index in layout.positions.items()}
        return TextRows(self.file, rows, headers, date_order, today)

    def parse(self, date_order: DateOrder | None, today: date | None = None) -> ParsedFile:
        """Check the header, and read and parse the rows."""
        self.layout.check(self.file.name)
        return self.layout.format.parser.parse(self.read(date_order, today))


def tables_in(path: Path, recognise: Recogniser = recognise_source) -> Iterator[SourceTable | PassedOver]:
    for found in files_in(path):
        if isinstance(found, PassedOver):
            yield found
            continue
        try:
            yield from FINDERS[found.kind](found, recognise)
        except ReadError as error:
            yield PassedOver(found.file, error.reason, is_unreadable=True)


def _in_text(found: OpenFile, recognise: Recogniser) -> Iterator[SourceTable | PassedOver]:
    file, stream = found.file, found.stream
    if reason := delimited.why_not_text(stream):
        yield PassedOver(file, reason)
    else:
        headers = delimited.possible_headers(stream)
        table = _first_table(
            file, recognise, ((cells, partial(delimited.read_rows, file, stream, at)) for cells, at in headers)
        )
        if table == PassedOver(file, NO_HEADER) and taf_bulletins.is_bulletin(stream.peek()[:2000].decode("latin-1")):
            table = SourceTable(file, Layout(TAF_BULLETIN, ("text",), {"text": [0]}, []), partial(_whole_text, found))
        yield table


def _whole_text(found: OpenFile, _: Layout) -> pa.Table:
    content = found.stream.read(taf_bulletins.MAX_BYTES + 1)
    if len(content) > taf_bulletins.MAX_BYTES:
        raise ReadError(found.file, f"it is over the limit of {taf_bulletins.MAX_BYTES // 2**20} MiB of TAFs: split it")
    return pa.table({"text": repeated_text(content.decode("utf-8-sig", errors="replace"), 1)})


def _in_parquet(found: OpenFile, recognise: Recogniser) -> Iterator[SourceTable | PassedOver]:
    parquet = typed_files.open_parquet(found.file, found.stream)
    yield _first_table(
        found.file, recognise, [(parquet.schema_arrow.names, partial(typed_files.read_parquet, found.file, parquet))]
    )


def _in_workbook(found: OpenFile, recognise: Recogniser) -> Iterator[SourceTable | PassedOver]:
    for sheet, rows in typed_files.sheets_of(found.file, found.stream):
        headers = (cells for _, cells in zip(range(delimited.HEADER_SEARCH_LINES), rows, strict=False))
        yield _first_table(sheet, recognise, ((cells, partial(typed_files.read_sheet, rows)) for cells in headers))


def _first_table(
    file: SourceFile, recognise: Recogniser, candidates: Iterable[tuple[list[str], Callable[[Layout], pa.Table]]]
) -> SourceTable | PassedOver:
    """Each candidate is a line that may be the header, with the function that reads the rows below it."""
    for cells, read in candidates:
        layout = recognise(tuple(cells))
        if isinstance(layout, str):
            return PassedOver(file, layout)
        if layout:
            return SourceTable(file, layout, read)
    return PassedOver(file, NO_HEADER)


FINDERS = {"text": _in_text, "parquet": _in_parquet, "workbook": _in_workbook}
