"""The `knockon` command."""

import json
import sys
from typing import Annotated

import duckdb
import typer

from knockon.cli import forecast_commands, pipeline_commands, query_commands, service_commands
from knockon.errors import UserError
from knockon.progress import log

app = typer.Typer(
    help="BTS flights and NOAA weather in; a DuckDB warehouse and point-in-time delay forecasts out.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (pipeline_commands, forecast_commands, query_commands, service_commands):
    app.add_typer(commands.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"knockon {version('knockon')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], "knockon", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See `knockon --help`.", 2)
    except (UserError, duckdb.Error, OSError) as error:
        _fail(str(error).split("\n\nLINE")[0], 1)
    except KeyboardInterrupt, typer.Abort:
        _fail("interrupted; the same command finishes the job", 130)


def _fail(message: str, code: int) -> None:
    line = " ".join(message.split())
    log(f"Error: {line}")
    if "--json" in sys.argv:
        print(json.dumps({"error": line, "exit_code": code}))
    sys.exit(code)
