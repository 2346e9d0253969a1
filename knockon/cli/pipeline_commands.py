"""The commands that launch Dagster. They import it only when they run, so that the other commands start at once."""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from knockon.cli.options import First, HomeOption, Last, open_home, parse_names
from knockon.cli.paper_output import print_comparison, print_replication
from knockon.cli.printing import print_table
from knockon.cli.status_output import print_status, print_versions
from knockon.dagster_project import ingest_cache
from knockon.dagster_project.events import events_of
from knockon.errors import UserError
from knockon.months import month_range
from knockon.progress import log
from knockon.storage.home import HOME_VARIABLE, Home
from knockon.storage.settings import QUEUES
from knockon.training.papers.published import PAPERS
from knockon.training.split import parse_day
from knockon.training.versions import stored_versions

app = typer.Typer()

Source = Annotated[Path | None, typer.Option(help="Find the files under this folder, and download nothing")]
TrainUntil = Annotated[str, typer.Option(metavar="DAY", help="Last training day, YYYY-MM-DD")]
ValidateUntil = Annotated[str, typer.Option(metavar="DAY", help="Last validation day")]
Replace = Annotated[bool, typer.Option("--replace", help="Let these files replace a stored month that has more rows")]
ALL_PAPERS = ",".join(PAPERS)
Papers = Annotated[str, typer.Option(help="Which papers, with commas between")]


def _check_days(train_until: str, validate_until: str) -> None:
    train_day, validate_day = parse_day(train_until), parse_day(validate_until)
    if train_day and validate_day and validate_day <= train_day:
        raise UserError("--validate-until must be later than --train-until")


def _ingest(home: Home, months: list[str], source: Path | None, replace: bool = False) -> None:
    from knockon.sources.folder import files_under

    folder = source.expanduser() if source else home.default_source
    sources = files_under(home, folder) if folder else []
    if sources and not replace and ingest_cache.is_up_to_date(home, months, sources):
        log("Nothing has changed since the last ingest")
        return
    from knockon.dagster_project import launch

    with ingest_cache.recording(home, months, sources):
        launch.ingest(home, months, source, replace)


@app.command()
def demo(home_path: HomeOption = None) -> None:
    """Run the whole pipeline on a simulated network, offline."""
    from knockon.dagster_project import launch
    from knockon.simulator.demo import prepare_demo

    months, source = prepare_demo(open_home(home_path))
    home = Home.at(home_path)  # with the demo's settings
    launch.ingest(home, months, source)
    launch.train_and_score(home, months)
    print_status(home, months)


@app.command()
def ingest(
    first: First, last: Last = None, source: Source = None, replace: Replace = False, home_path: HomeOption = None
) -> None:
    """Build everything that needs no model."""
    months, home = month_range(first, last or first), open_home(home_path)
    _ingest(home, months, source, replace)
    print_status(home, months)


@app.command()
def run(
    first: First,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    models: Annotated[
        str | None, typer.Option(help="Which models to train, with commas between; by default all")
    ] = None,
    replace: Replace = False,
    home_path: HomeOption = None,
) -> None:
    """Ingest, train, and score the days after validation."""
    months, home = month_range(first, last or first), open_home(home_path)
    _check_days(train_until, validate_until)
    from knockon.training.registry import MODELS

    chosen = list(MODELS) if models is None else parse_names(models, MODELS, "model")
    from knockon.dagster_project import launch

    _ingest(home, months, source, replace)
    launch.train_and_score(home, months, train_until, validate_until, chosen)
    print_status(home, months)


@app.command()
def compare(
    first: First,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    papers: Papers = ALL_PAPERS,
    home_path: HomeOption = None,
) -> None:
    """Ingest, then train and test both papers' baselines and ablations on one split."""
    months, home = month_range(first, last or first), open_home(home_path)
    chosen = parse_names(papers, PAPERS, "paper")
    _check_days(train_until, validate_until)
    from knockon.dagster_project import launch

    _ingest(home, months, source)
    launch.for_papers(home, "compare", chosen, months, train_until, validate_until)
    print_comparison(home, chosen)


@app.command()
def replicate(
    first: Annotated[str | None, typer.Argument(help="First month, YYYY-MM; by default each paper's own dates")] = None,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    papers: Papers = ALL_PAPERS,
    home_path: HomeOption = None,
) -> None:
    """Set each published figure beside ours under the paper's protocol, and ours point-in-time."""
    home, chosen = open_home(home_path), parse_names(papers, PAPERS, "paper")
    _check_days(train_until, validate_until)
    from knockon.dagster_project import launch

    for name in chosen:
        paper, days = PAPERS[name], (train_until, validate_until)
        months = month_range(first, last or first) if first else month_range(*paper.months)
        if not first and not any(days):
            days = paper.train_until, paper.validate_until
        _ingest(home, months, source)
        launch.for_papers(home, "replicate", [name], months, *days)
    print_replication(home, chosen)


@app.command()
def restore(
    model: Annotated[str, typer.Argument(help="The model's name")],
    version: Annotated[str, typer.Argument(help="One of its versions, as `knockon models` lists them")],
    home_path: HomeOption = None,
) -> None:
    """Put a stored version of a model back in service, and score the days after its data with it."""
    home = open_home(home_path)
    found = [each for each in stored_versions(home) if (each.model, each.name) == (model, version)]
    if not found:
        raise UserError(f"there is no version {version!r} of {model!r}; `knockon models` lists the stored ones")
    from knockon.dagster_project import launch

    launch.restore(found[0])
    print_versions(home)


@app.command()
def backfill(
    event: Annotated[str | None, typer.Argument(help="The event's name; leave it out for the list")] = None,
    source: Source = None,
    replace: Replace = False,
    home_path: HomeOption = None,
) -> None:
    """Bring in a named event with its history, train on the time before it, and score it."""
    home = open_home(home_path)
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
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    host: Annotated[str, typer.Option(help="Address to listen on; the UI has no login")] = "127.0.0.1",
    home_path: HomeOption = None,
) -> None:
    """Serve Dagster's UI, with the daemon that runs its sensor, schedule and backfills."""
    from knockon.dagster_project.instance import instance_folder

    home = open_home(home_path)
    environment = os.environ | {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(instance_folder(home))}
    log(f"Serving {home.root} at http://{host}:{port}")
    code = ["--module-name", "knockon.dagster_project.definitions", "--host", host, "--port", str(port)]
    os.chdir(home.root)  # Dagster reads .env and imports from its working folder
    # Dagster turns SIGTERM into SIGINT, and a shell makes whatever it starts in the background ignore SIGINT.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *code], environment)


@app.command()
def worker(
    queues: Annotated[str, typer.Option(help="Which kinds of step to take, with commas between")] = ",".join(QUEUES),
    home_path: HomeOption = None,
) -> None:
    """Run steps for a home whose executor is celery."""
    home, chosen = open_home(home_path), parse_names(queues, QUEUES, "queue")
    if home.settings.executor != "celery":
        raise UserError(f'set executor = "celery" in {home.settings_file} first')
    from knockon.dagster_project.instance import load_cluster

    load_cluster().work(home.settings.cluster, [QUEUES[name] for name in chosen], f"knockon-{os.getpid()}@%h")
