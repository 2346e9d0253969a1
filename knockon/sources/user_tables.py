"""Read one of the user's own small tables, such as forecasts or connections, from any file that flights could be in."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from knockon.errors import UserError
from knockon.sources.containers import PassedOver
from knockon.sources.distinct_values import DistinctValues
from knockon.sources.file_format import FileFormat, Layout, ParsedFile, Parser, TextRows, normalise
from knockon.sources.headers import columns_of
from knockon.sources.tables import NO_HEADER, tables_in
from knockon.storage.home import Home


def table_format(name: str, fields: Mapping[str, tuple[str, ...]], required: Sequence[str]) -> FileFormat:
    """Its rows stay text, and whoever reads them gives them their meaning."""
    parser = Parser(
        "flights", lambda text: ParsedFile(text.rows, {}), lambda _: set(), {each: ((each,),) for each in required}, ()
    )
    return FileFormat(name, 1, parser, fields)


def layout_of(format: FileFormat, header: tuple[str, ...]) -> Layout | None:
    columns = columns_of(format, [normalise(name) for name in header])
    known = {index for found in columns.values() for index in found}
    others = [name for index, name in enumerate(header) if name.strip() and index not in known]
    return Layout(format, header, columns, others) if len(columns) > 1 else None


def read_user_table(home: Home, path: Path, format: FileFormat) -> TextRows:
    if not path.is_file():
        raise UserError(f"{path} is not a file")
    tables, reasons = [], []
    for found in tables_in(path, lambda header: layout_of(format, header)):
        if isinstance(found, PassedOver):
            if found.is_unreadable:
                raise UserError(f"{found.file.name}: {found.reason}")
            reasons += [] if found.reason == NO_HEADER else [f" ({found.reason})"]
        elif found.layout.format is format:
            found.layout.check(found.file.name)
            tables.append(found.read(home.settings.date_order))
    if not tables:
        raise UserError(
            f"{path.name} holds no table of {format.name}{''.join(reasons[:1])}: its header needs "
            f"{', '.join(format.parser.required)}, and the columns that go with them"
        )
    if tables[1:]:
        raise UserError(f"{path.name} holds {len(tables)} tables of {format.name}: give one")
    return tables[0]


def parsed_column(text: TextRows, field: str, parse: Callable[[str], Any], what: str) -> DistinctValues:
    """Raises if a value cannot be read as `what`."""
    column = DistinctValues.of(text.rows, field)
    if (is_unreadable := column.unreadable(parse)).any():
        example = column.values[column.codes[is_unreadable.argmax()]][:40]
        raise UserError(f"{text.file.name}: {example!r} under {text.headers[field]} is not {what}")
    return column.map(parse)
