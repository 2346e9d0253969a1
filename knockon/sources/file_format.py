"""What each module in formats/ declares: its headers, its null marks, what a file must give, and its parser."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Literal

import pyarrow as pa

from knockon.errors import UserError
from knockon.sources.containers import SourceFile
from knockon.sources.stations import Station
from knockon.storage.settings import DateOrder

Kind = Literal["flights", "weather", "tafs"]
NO_OUTCOMES = "it has no outcomes (DEP_DELAY or DEP_TIME), so it is a schedule: `knockon forecast` reads those"
OWN = "own:"  # starts the field of a column that is only carried along, and must stay as the user wrote it
MOST_FACTS_MISSING = 2  # a table that lacks more is a summary or the like, and no export that forgot a column


@dataclass(frozen=True)
class TextRows:
    """A file's rows, with a dictionary-encoded column of text for each field that the file has.

    A row that is not to be trusted also has `damaged_line`, and `is_cut` if that is because the file may be cut short.
    """

    file: SourceFile
    rows: pa.Table
    headers: Mapping[str, str]  # by field, as the file spells them
    date_order: DateOrder | None
    today: date | None = None  # given in a live forecast, whose bulletins need not say their month


@dataclass(frozen=True)
class ParsedFile:
    rows: pa.Table  # in the columns that the cleaning of their kind reads, and in order of month
    rows_by_month: dict[str, int]
    stations: list[Station] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know about the file
    why_not_a_record: str = ""  # given if the rows can be forecast, but must not be stored


@dataclass(frozen=True, eq=False)
class Parser:
    """What the formats with the same fields share."""

    kind: Kind
    parse: Callable[[TextRows], ParsedFile]
    months_in: Callable[[TextRows], set[str]]  # still works on most files that `parse` refuses
    required: Mapping[str, tuple[tuple[str, ...], ...]]  # each fact that a file must give, and the fields that can
    telling_fields: tuple[str, ...]  # a table with none of these is about something else
    outcome_fields: tuple[str, ...] = ()  # a table with none of these is not a record of what happened
    repeatable_fields: tuple[str, ...] = ()
    # A value that is far from its partner's, and would be near it with another digit, has been cut short.
    partner_fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class FileFormat:
    name: str
    code_version: int  # raise it whenever a change of logic can change what a file is parsed into
    parser: Parser
    fields: Mapping[str, tuple[str, ...]]  # each field's possible headers, the preferred one first
    unused_headers: str = ""  # a pattern for the format's other headers, in capitals and digits alone
    null_marks: tuple[str, ...] = ()  # besides those that mean no value in any file

    @property
    def kind(self) -> Kind:
        return self.parser.kind


@dataclass(frozen=True)
class Layout:
    """How one header is read."""

    format: FileFormat
    header: tuple[str, ...]
    columns: Mapping[str, list[int]]  # by field, the columns that carry its most preferred name
    unrecognised: list[str]

    @property
    def positions(self) -> dict[str, int]:
        return {name: found[0] for name, found in self.columns.items()}

    @property
    def why_not_a_record(self) -> str:
        """Why a search for files to store passes this one over, if it does."""
        if len(self._missing_facts) > MOST_FACTS_MISSING:
            return f"it {self._lack}"
        outcomes = self.format.parser.outcome_fields
        return NO_OUTCOMES if outcomes and not self.columns.keys() & outcomes else ""

    @property
    def _missing_facts(self) -> list[str]:
        required = self.format.parser.required
        return [
            fact for fact, options in required.items() if not any(set(each) <= self.columns.keys() for each in options)
        ]

    @property
    def _lack(self) -> str:
        others = f"; {self.unrecognised_note}" if self.unrecognised else ""
        return f"lacks a column for {', and for '.join(self._missing_facts)}{others}"

    def check(self, file_name: str) -> None:
        if self._missing_facts:
            raise UserError(f"{file_name} {self._lack}")
        for name, columns in self.columns.items():
            if len(columns) > 1 and name not in self.format.parser.repeatable_fields:
                raise UserError(f"{file_name} has the column {self.header[columns[0]]} twice: remove one")

    @property
    def unrecognised_note(self) -> str:
        return f"columns not recognised: {', '.join(name[:40] for name in self.unrecognised[:100])}"


@lru_cache(4096)
def normalise(header: str) -> str:
    return re.sub("[^A-Z0-9]", "", header.upper())
