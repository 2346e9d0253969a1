"""Commands that read what the home holds."""

import json
import sys
import webbrowser
from pathlib import Path
from typing import Annotated, Literal

import typer

from knockon.cli.options import HomeOption, Json, Last, Out, open_home
from knockon.cli.printing import print_notes, print_notice, print_table
from knockon.cli.status_output import print_status, print_versions
from knockon.errors import UserError
from knockon.months import month_range
from knockon.progress import log
from knockon.storage import user_queries, warehouse
from knockon.storage.export import check_target, export, export_table, print_rows
from knockon.storage.home import SIMULATED_NOTICE

app = typer.Typer()

TABLE_ROWS = 1000
NEEDS_ATTENTION = 3  # an exit code


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="SQL for the warehouse, which is opened read-only")],
    limit: Annotated[int | None, typer.Option(min=1, help="Most rows to print  [default: 1000 in a table]")] = None,
    format: Annotated[
        Literal["table", "csv", "json"] | None,
        typer.Option(case_sensitive=False, help="How to print  [default: a table in a terminal, and otherwise csv]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="As --format json, with any error as JSON too")] = False,
    out: Out = None,
    home_path: HomeOption = None,
) -> None:
    """Query the warehouse."""
    home = open_home(home_path)
    if not query.strip():
        raise UserError("the query is empty")
    if out:
        check_target(out)
        if out.resolve().is_relative_to(home.root):
            raise UserError(f"--out {out} is inside the home, which `knockon sql` never writes into")
    with warehouse.read(home) as db:
        if home.is_simulated:
            log(SIMULATED_NOTICE)
        if (result := user_queries.run(db, query)) is None:
            return
        if out:
            export(result, out)
            log(f"Wrote {out}")
            return
        format = "json" if as_json else format or ("table" if sys.stdout.isatty() else "csv")
        if format != "table":
            print_rows(result.limit(limit) if limit else result, format)
            return
        limit = limit or TABLE_ROWS
        # DuckDB turns the values into text, so a float shows its true digits and no type needs another library.
        rows = result.limit(limit + 1).project("columns(*)::varchar").fetchall()
        print_table(result.columns, rows[:limit])
    if len(rows) > limit:
        log(f"Only the first {limit:,} rows are shown; --limit shows more")


@app.command()
def evaluate(
    file: Annotated[Path | None, typer.Argument(help="Your forecasts; without it, the stored ones alone")] = None,
    first_day: Annotated[str, typer.Option(metavar="DAY", help="By default the first that is forecast")] = "",
    last_day: Annotated[str, typer.Option(metavar="DAY", help="By default the last")] = "",
    listed_only: Annotated[
        bool, typer.Option("--listed-only", help="Score every model on just the flights that the file lists")
    ] = False,
    out: Out = None,
    home_path: HomeOption = None,
) -> None:
    """Score anyone's forecasts beside the stored ones, with intervals and a paired test."""
    home = open_home(home_path)
    if out:
        check_target(out, *filter(None, [file]), *home.data_folders)
    from knockon.cli.evaluation_output import print_evaluation
    from knockon.sources.forecast_files import read_forecasts
    from knockon.training import evaluate as evaluating
    from knockon.training.split import parse_day

    days = parse_day(first_day), parse_day(last_day)
    evaluation = evaluating.evaluate(home, read_forecasts(home, file) if file else None, *days, listed_only)
    if out:
        export_table(evaluation.figures, out)
    print_notice(home)
    print_notes(evaluation.notes)
    print_evaluation(evaluation)
    if out:
        log(f"Wrote {evaluation.figures.num_rows:,} figures to {out}")


@app.command()
def status(
    as_json: Json = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 3 if anything is refused, stale, missing or damaged")
    ] = False,
    home_path: HomeOption = None,
) -> None:
    """Say what the home holds, and what is out of date."""
    home = open_home(home_path)
    from knockon.cli.status import status_of

    found = status_of(home)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        print_status(found)
    if check and found["problems"]:
        raise typer.Exit(NEEDS_ATTENTION)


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
