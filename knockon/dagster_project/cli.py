"""The `knockon` command. Dagster is imported only by the commands that launch it, so the others start at once."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import duckdb
import typer

from knockon.assets.modelling.split import parse_day
from knockon.assets.modelling.versions import MODELS
from knockon.assets.months import month_range
from knockon.assets.storage import warehouse
from knockon.assets.storage.home import HOME_VARIABLE, SIMULATED_NOTICE, Home
from knockon.dagster_project.display import print_comparison, print_status, print_table
from knockon.dagster_project.events import events_of
from knockon.errors import UserError
from knockon.progress import say

app = typer.Typer(
    help="BTS flights and NOAA weather in; a DuckDB warehouse and point-in-time delay forecasts out.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HomeOption = Annotated[
    Path | None, typer.Option("--home", help="Data folder  [default: KNOCKON_HOME, or ./knockon-data]")
]
First = Annotated[str, typer.Argument(help="First month, YYYY-MM")]
Last = Annotated[str | None, typer.Argument(help="Last month; by default the first")]
Source = Annotated[Path | None, typer.Option(help="Find the files under this folder, and download nothing")]
TrainUntil = Annotated[str, typer.Option(metavar="DAY", help="Last training day, YYYY-MM-DD")]
ValidateUntil = Annotated[str, typer.Option(metavar="DAY", help="Last validation day")]
Replace = Annotated[bool, typer.Option("--replace", help="Let these files replace a stored month that has more rows")]


def _open(path: Path | None) -> Home:
    home = Home.at(path)
    if Path("knockon.toml").exists() and not home.settings_file.exists():
        say(f"Note: ./knockon.toml is not read; settings belong in {home.settings_file}")
    home.settings  # noqa: B018 - a fault in them is reported before any work starts
    warehouse.rebind(home)
    return home


def _check_days(train_until: str, validate_until: str) -> None:
    train_day, validate_day = parse_day(train_until), parse_day(validate_until)
    if train_day and validate_day and validate_day <= train_day:
        raise UserError("--validate-until must be later than --train-until")


@app.command()
def demo(home_path: HomeOption = None) -> None:
    """Run the whole pipeline on a simulated network, offline."""
    from knockon.assets.simulator.demo import prepare_demo
    from knockon.dagster_project import launch

    months, source = prepare_demo(_open(home_path))
    home = Home.at(home_path)  # with the demo's settings
    launch.ingest(home, months, source)
    launch.train_and_score(home, months)
    print_status(home, months)


@app.command()
def ingest(
    first: First, last: Last = None, source: Source = None, replace: Replace = False, home_path: HomeOption = None
) -> None:
    """Build everything that needs no model."""
    months, home = month_range(first, last or first), _open(home_path)
    from knockon.dagster_project import launch

    launch.ingest(home, months, source, replace)
    print_status(home, months)


@app.command()
def run(
    first: First,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    models: Annotated[str, typer.Option(help="Which models to train, with commas between")] = ",".join(MODELS),
    replace: Replace = False,
    home_path: HomeOption = None,
) -> None:
    """Ingest, train, and score the days after validation."""
    months, home = month_range(first, last or first), _open(home_path)
    chosen = [name.strip() for name in models.split(",")]
    if unknown := [name for name in chosen if name not in MODELS]:
        raise UserError(f"there is no model {unknown[0]!r}; the models are {', '.join(MODELS)}")
    _check_days(train_until, validate_until)
    from knockon.dagster_project import launch

    launch.ingest(home, months, source, replace)
    launch.train_and_score(home, months, train_until, validate_until, chosen)
    print_status(home, months)


@app.command()
def compare(
    first: First,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    home_path: HomeOption = None,
) -> None:
    """Ingest, then train and test the TFT-DCP paper's baselines and ablations on one split."""
    months, home = month_range(first, last or first), _open(home_path)
    _check_days(train_until, validate_until)
    from knockon.dagster_project import launch

    launch.ingest(home, months, source)
    launch.compare(home, months, train_until, validate_until)
    print_comparison(home)


@app.command()
def backfill(
    event: Annotated[str | None, typer.Argument(help="The event's name; leave it out for the list")] = None,
    source: Source = None,
    replace: Replace = False,
    home_path: HomeOption = None,
) -> None:
    """Bring in a named event with its history, train on the time before it, and score it."""
    home = _open(home_path)
    events = events_of(home)
    if event is None:
        rows = [(name, known.first_day, known.last_day, known.description) for name, known in events.items()]
        print_table(["event", "first day", "last day", "about"], rows)
        return
    if event not in events:
        raise UserError(
            f"there is no event {event!r}; the events are {', '.join(events)}. For months, use ingest or run"
        )
    from knockon.dagster_project import launch

    print_status(home, launch.backfill(home, events[event], source, replace))


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="SQL for the warehouse, which is opened read-only")],
    limit: Annotated[int, typer.Option(min=1, help="Most rows to print")] = 1000,
    home_path: HomeOption = None,
) -> None:
    """Query the warehouse."""
    home = _open(home_path)
    if not query.strip():
        raise UserError("the query is empty")
    with warehouse.read(home) as db:
        if home.is_simulated:
            say(SIMULATED_NOTICE)
        if (result := db.sql(query)) is None:
            return
        # As DuckDB's own text: a float then shows its true digits, and no type needs another library.
        rows = result.limit(limit + 1).project("columns(*)::varchar").fetchall()
        print_table(result.columns, rows[:limit])
    if len(rows) > limit:
        say(f"Only the first {limit:,} rows are shown; --limit shows more")


@app.command()
def status(home_path: HomeOption = None) -> None:
    """Say what the home holds."""
    home = _open(home_path)
    if home.warehouse.exists():
        print_status(home)
    else:
        print(f"Nothing has been built in {home.root} yet. Start with `knockon ingest` or `knockon demo`.")


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    host: Annotated[str, typer.Option(help="Address to listen on; the UI has no login")] = "127.0.0.1",
    home_path: HomeOption = None,
) -> None:
    """Serve Dagster's UI, with the daemon that runs its sensor, schedule and backfills."""
    from knockon.dagster_project.instance import instance_folder

    home = _open(home_path)
    environment = os.environ | {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(instance_folder(home))}
    say(f"Serving {home.root} at http://{host}:{port}")
    code = ["--module-name", "knockon.dagster_project.definitions", "--host", host, "--port", str(port)]
    os.chdir(home.root)  # Dagster reads .env and imports from its working folder
    # Dagster handles SIGTERM as SIGINT, which a shell leaves ignored for whatever it starts in the background.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *code], environment)


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], "knockon", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See `knockon --help`.", 2)
    except (UserError, duckdb.Error, OSError) as error:
        _fail(str(error).split("\n\nLINE")[0], 1)
    except (KeyboardInterrupt, typer.Abort):
        _fail("interrupted; the same command finishes the job", 130)


def _fail(message: str, code: int) -> None:
    say(f"Error: {' '.join(message.split())}")
    sys.exit(code)


if __name__ == "__main__":
    main()
