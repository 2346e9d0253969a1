"""What the commands share."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from knockon.errors import DamagedError, UserError
from knockon.progress import log
from knockon.storage import warehouse
from knockon.storage.home import Home

HomeOption = Annotated[
    Path | None, typer.Option("--home", help="Data folder  [default: KNOCKON_HOME, or ./knockon-data]")
]
First = Annotated[str, typer.Argument(help="First month, YYYY-MM")]
Last = Annotated[str | None, typer.Argument(help="Last month; by default the first")]
Json = Annotated[bool, typer.Option("--json", help="Print the summary, or the error, as JSON")]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write all the rows to this .csv, .parquet, .json or .xlsx file")
]


def open_home(path: Path | None) -> Home:
    home = Home.at(path)
    if Path("knockon.toml").exists() and not home.settings_file.exists():
        log(f"Note: ./knockon.toml is not read; settings belong in {home.settings_file}")
    home.settings  # noqa: B018 - an error in the settings is reported before any work starts
    if home.is_writable:
        with suppress(DamagedError):  # the command that reads the damaged table names it, and `ingest` mends it
            warehouse.rebind(home)
            warehouse.upgrade(home)
    return home


def open_home_to_write(path: Path | None) -> Home:
    home = open_home(path)
    if home.root.exists() and not home.is_writable:
        raise UserError(f"{home.root} is read-only, and this command stores what it makes")
    return home


def parse_names(text: str, known: Iterable[str], kind: str) -> list[str]:
    """A list with commas between, each name of which must be known."""
    chosen = [name.strip() for name in text.split(",")]
    if unknown := [name for name in chosen if name not in known]:
        raise UserError(f"there is no {kind} {unknown[0]!r}; the {kind}s are {', '.join(known)}")
    return list(dict.fromkeys(chosen))
