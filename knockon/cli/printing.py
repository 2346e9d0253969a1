"""Printing tables and lines in which text from a file stays plain text."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from knockon.progress import log
from knockon.storage.home import SIMULATED_NOTICE, Home


def _console() -> Console:
    """Output that is piped is never wrapped."""
    console = Console(markup=False, highlight=False, emoji=False)
    return console if console.is_terminal else Console(markup=False, highlight=False, emoji=False, width=100_000)


def printable(value: Any) -> str:
    """Control characters from a file would otherwise drive the terminal."""
    return "" if value is None else "".join(char if char.isprintable() else " " for char in str(value))


def print_table(names: Sequence[str], rows: Sequence[Sequence[Any]], right_aligned: Sequence[int] = ()) -> None:
    """`right_aligned` has the positions of the columns that hold numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for position, name in enumerate(names):
        table.add_column(printable(name), justify="right" if position in right_aligned else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    _console().print(table)


def print_line(line: str, after_blank: bool = False) -> None:
    if after_blank:
        print()
    print(printable(line))


def print_notice(home: Home) -> None:
    if home.is_simulated:
        print(SIMULATED_NOTICE)


def print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        log(f"Note: {printable(note)}")
