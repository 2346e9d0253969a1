"""A part of the report: a question, its answer in words, and the tables and charts behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from knockon.report.figures import Figure, Row

Data = Mapping[str, Sequence[Row]]  # the rows of each query in sql/report/
Heading = tuple[str, str, str]  # a row's key, its title, and one of the formats in tables.js


@dataclass(frozen=True)
class Section:
    question: str
    answer: str
    figures: list[Figure] = field(default_factory=list)
    tables: list[dict[str, Any]] = field(default_factory=list)
    note: str = ""
    focus: dict[str, Any] | None = None  # for the view of one carrier or airport


def columns_with_values(headings: Sequence[Heading], rows: Sequence[Row]) -> list[dict[str, str]]:
    return [
        {"key": key, "title": title, "format": format}
        for key, title, format in headings
        if any(row.get(key) is not None for row in rows)
    ]


def table(title: str, headings: Sequence[Heading], rows: Sequence[Row], note: str = "") -> dict[str, Any]:
    return {"title": title, "note": note, "columns": columns_with_values(headings, rows), "rows": rows}
