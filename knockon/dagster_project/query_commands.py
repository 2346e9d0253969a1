"""Commands that read what the home holds."""

import sys
import webbrowser
from typing import Annotated

import typer

from knockon.assets.months import month_range
from knockon.assets.storage import warehouse
from knockon.assets.storage.export import check_target, export
from knockon.assets.storage.home import SIMULATED_NOTICE
from knockon.dagster_project.display import print_status, print_table, print_versions
from knockon.dagster_project.options import HomeOption, Last, Out, open_home
from knockon.errors import UserError
from knockon.progress import say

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
        check_target(out, *home.stores)
    with warehouse.read(home) as db:
        if home.is_simulated:
            say(SIMULATED_NOTICE)
        if (result := db.sql(query)) is None:
            return
        if out:
            export(result, out)
            say(f"Wrote {out}")
            return
        # As DuckDB's own text: a float then shows its true digits, and no type needs another library.
        rows = result.limit(limit + 1).project("columns(*)::varchar").fetchall()
        print_table(result.columns, rows[:limit])
    if len(rows) > limit:
        say(f"Only the first {limit:,} rows are shown; --limit shows more")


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
    from knockon.assets.report import page

    months = month_range(first, last or first) if first else page.latest_period(home)
    if not months:
        raise UserError(f"{home.root} has nothing to report on yet: run `knockon ingest` first")
    target = home.report.with_stem(f"report-{months[0]}-{months[-1]}") if first else home.report
    page.build(home, months, target)
    print(target)
    if browser and sys.stdout.isatty():
        webbrowser.open(target.as_uri())
