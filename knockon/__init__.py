"""Flight delay data and forecasts that use only what was known at the time."""

from __future__ import annotations  # a GPU host's own Python, from 3.12, imports this too

from typing import TYPE_CHECKING

from knockon.errors import UserError

if TYPE_CHECKING:
    from _typeshed import StrPath

    from knockon.api import Home

__all__ = ["UserError", "open"]


def open(path: StrPath | None = None) -> Home:
    """Open a home: by default that in KNOCKON_HOME, or else ./knockon-data."""
    from knockon.api import Home  # imported here, so that the commands and the models start without it

    return Home(path)
