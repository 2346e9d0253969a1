"""Progress goes to standard error, and through the `knockon` logger to Dagster's event log."""

import logging
from collections.abc import Iterable

import rich.progress
from rich.console import Console

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_logger = logging.getLogger("knockon")
_logger.setLevel(logging.INFO)
_logger.propagate = False


def log(message: str) -> None:
    _console.print(message)
    _logger.info(message)


def track[Item](items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """Show a progress bar over the items, in a terminal only."""
    return rich.progress.track(
        items, description, total=total, console=_console, transient=True, disable=not _console.is_terminal
    )
