"""What each module in formats/ declares: its headers, the fields that a file must have, and its parser."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.errors import UserError
from knockon.sources.stations import Station
from knockon.sources.text_files import TextFile

Kind = Literal["flights", "weather"]


@dataclass(frozen=True)
class ParsedFile:
    rows: pa.Table  # in the columns that the cleaning of their kind reads, with `month` among them
    stations: list[Station] = field(default_factory=list)


@dataclass(frozen=True)
class FileFormat:
    name: str
    kind: Kind
    code_version: int  # raise it whenever a change of logic can change what a file is parsed into
    fields: Mapping[str, tuple[str, ...]]  # each field's possible headers, the preferred one first
    required: Mapping[str, tuple[tuple[str, ...], ...]]  # each fact that a file must give, and the fields that can
    dates_query: str  # lists the distinct date texts in `file_rows`
    # Takes the files and their rows of text, which are also the table `file_rows`, and returns one result per file.
    parse: Callable[[DuckDBPyConnection, Sequence[TextFile], pa.Table], list[ParsedFile]]
    is_parsed_in_batches: bool = False  # false if `parse` takes only one file at a time
    repeatable_fields: tuple[str, ...] = ()
    # Unrelated tables have these too, so they do not identify the format.
    generic_fields: tuple[str, ...] = ()
    generic_headers: tuple[str, ...] = ()

    @cached_property
    def _normalised_fields(self) -> dict[str, list[str]]:
        return {name: [_normalise(header) for header in headers] for name, headers in self.fields.items()}

    def positions(self, header: list[str]) -> dict[str, list[int]]:
        """For each field that the header has, the columns that carry its most preferred name."""
        columns: dict[str, list[int]] = {}
        for index, name in enumerate(header):
            columns.setdefault(_normalise(name), []).append(index)
        return {
            name: found[0]
            for name, headers in self._normalised_fields.items()
            if (found := [columns[each] for each in headers if each in columns])
        }

    def recognises(self, header: list[str]) -> bool:
        specific = [name for name in header if name.strip().lower() not in self.generic_headers]
        return len(self.positions(header)) >= 2 and bool(self.positions(specific).keys() - set(self.generic_fields))

    def check_header(self, header: list[str], file_name: str) -> None:
        found = self.positions(header)
        missing = [
            fact for fact, options in self.required.items() if not any(set(each) <= found.keys() for each in options)
        ]
        if missing:
            raise UserError(f"{file_name} lacks a column for {', and for '.join(missing)}")
        for name, columns in found.items():
            if len(columns) > 1 and name not in self.repeatable_fields:
                raise UserError(f"{file_name} has the column {header[columns[0]]} twice: remove one")


@lru_cache(4096)
def _normalise(header: str) -> str:
    return re.sub("[^A-Z0-9]", "", header.upper())
