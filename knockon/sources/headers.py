"""Tell a table's format from its header."""

import re
from functools import lru_cache

from knockon.sources.file_format import FileFormat, Layout, normalise
from knockon.sources.formats import FORMATS
from knockon.sources.formats.unsupported import why_unsupported

FEWEST_FIELDS = {"flights": 4, "weather": 2, "tafs": 3}  # in a header, for it to be one of that kind
NO_NAME = r"|(UNNAMED|COLUMN|C|INDEXLEVEL)\d+"  # what pandas, DuckDB and Spark call a column that has no name


@lru_cache(256)
def recognise(header: tuple[str, ...]) -> Layout | str | None:
    """The header's layout; or why a table with this header is not read; or None if it is no known header."""
    names = [normalise(name) for name in header]
    if reason := why_unsupported(set(names)):
        return reason
    format = max(FORMATS, key=lambda each: sum(_knows(each, name) for name in names))
    columns = columns_of(format, names)
    # People rename some columns and leave others, so the names of related formats serve for what is still missing.
    related = [other for other in FORMATS if other.parser.required == format.parser.required]
    spare = ["" if _knows(format, name) else name for name in names]
    for other in related:
        columns = columns_of(other, spare) | columns
    if len(columns) < FEWEST_FIELDS[format.kind] or not columns.keys() & set(format.parser.telling_fields):
        return None
    unrecognised = [
        text.strip()
        for text, name in zip(header, names, strict=True)
        if not (re.fullmatch(NO_NAME, name) or any(_knows(other, name) for other in related))
    ]
    return Layout(format, header, columns, unrecognised)


def columns_of(format: FileFormat, names: list[str]) -> dict[str, list[int]]:
    columns = {}
    for field, headers in format.fields.items():
        if found := next((name for name in map(normalise, headers) if name in names), None):
            columns[field] = [index for index, name in enumerate(names) if name == found]
    return columns


@lru_cache(8192)
def _knows(format: FileFormat, name: str) -> bool:
    is_field = any(name == normalise(header) for headers in format.fields.values() for header in headers)
    return is_field or bool(name and re.fullmatch(format.unused_headers, name))
