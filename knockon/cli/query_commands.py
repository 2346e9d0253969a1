"""Commands that read what the home holds."""

import sys
import webbrowser
from typing import Annotated

import typer

from knockon.cli.options import HomeOption, Last, Out, open_home
from knockon.cli.printing import print_table
from knockon.cli.status_output import print_status, print_versions
from knockon.errors import UserError
from knockon.months import month_range
from knockon.progress import log
from knockon.storage import warehouse
from knockon.storage.export import check_target, export
from knockon.storage.home import SIMULATED_NOTICE

app = typer.Typer()


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="SQL for the warehouse, which is opened read-only")],
    limit: Annotated[int, typer.Option(min=1, help="Most rows to print")] = 1000,
    out: Out = None,
    home_path: HomeOption = None,
) -> None:
    """Query the warehouse."""
    home = open_home(home_path)
    if not query.strip():
        raise UserError("the query is empty")
    if out:
        check_target(out, *home.data_folders)
    with warehouse.read(home) as db:
        if home.is_simulated:
            log(SIMULATED_NOTICE)
        if (result := db.sql(query)) is None:
            return
        if out:
            export(result, out)
            log(f"Wrote {out}")
            return
        # DuckDB turns the values into text, so a float shows its true digits and no type needs another library.
        rows = result.limit(limit + 1).project("columns(*)::varchar").fetchall()
        print_table(result.columns, rows[:limit])
    if len(rows) > limit:
        log(f"Only the first {limit:,} rows are shown; --limit shows more")


@app.command()
def status(home_path: HomeOption = None) -> None:
    """Say what the home holds."""
    home = open_home(home_path)
    if home.warehouse.exists():
        print_status(home)
    else:
        print(f"Nothing has been built in {home.root} yet. Start with `knockon ingest` or `knockon demo`.")


@app.command()
def models(home_path: HomeOption = None) -> None:
    """List the stored versions of the models."""
    print_versions(open_home(home_path))


@app.command()
def report(
    first: Annotated[str | None, typer.Argument(help="First month, YYYY-MM; by default the latest year")] = None,
    last: Last = None,
    browser: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser")] = True,
    home_path: HomeOption = None,
) -> None:
    """Open the report: one HTML file that works offline."""
    home = open_home(home_path)
    from knockon.report import page

    months = month_range(first, last or first) if first else page.latest_period(home)
    if not months:
        raise UserError(f"{home.root} has nothing to report on yet: run `knockon ingest` first")
    target = home.report.with_stem(f"report-{months[0]}-{months[-1]}") if first else home.report
    page.build(home, months, target)
    print(target)
    if browser and sys.stdout.isatty():
        webbrowser.open(target.as_uri())
