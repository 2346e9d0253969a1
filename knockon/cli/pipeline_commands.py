"""The commands that launch Dagster. They import it only when they run, so that the other commands start at once."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from knockon.cli.backtest_output import print_backtest
from knockon.cli.options import First, HomeOption, Json, Last, open_home_to_write, parse_names
from knockon.cli.paper_output import print_comparison, print_replication
from knockon.cli.printing import print_table
from knockon.cli.run_summary import summarised
from knockon.cli.status_output import print_versions
from knockon.dagster_project import ingest_cache
from knockon.dagster_project.events import events_of, months_for
from knockon.errors import UserError
from knockon.months import as_ranges, days_of, month_range
from knockon.progress import log
from knockon.schema import FEATURES, PREDICTIONS
from knockon.storage.home import Home
from knockon.storage.partitions import PartitionSet
from knockon.training.papers.published import PAPERS
from knockon.training.split import parse_day
from knockon.training.versions import stored_versions, versions_for

app = typer.Typer()

Source = Annotated[Path | None, typer.Option(help="Find the files under this folder, and download nothing")]
TrainUntil = Annotated[str, typer.Option(metavar="DAY", help="Last training day, YYYY-MM-DD")]
ValidateUntil = Annotated[str, typer.Option(metavar="DAY", help="Last validation day")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Drop the months' stored flights, weather or TAFs, where the source has them")
]
Models = Annotated[str | None, typer.Option(help="Which models, with commas between; by default all")]
ALL_PAPERS = ",".join(PAPERS)
Papers = Annotated[str, typer.Option(help="Which papers, with commas between")]


def _check_days(train_until: str, validate_until: str) -> None:
    train_day, validate_day = parse_day(train_until), parse_day(validate_until)
    if train_day and validate_day and validate_day <= train_day:
        raise UserError("--validate-until must be later than --train-until")


def _parse_models(text: str | None) -> list[str]:
    from knockon.training.registry import MODELS

    return list(MODELS) if text is None else parse_names(text, MODELS, "model")


def _ingest(home: Home, months: list[str], source: Path | None, replace: bool = False) -> Counter[tuple[str, str]]:
    from knockon.sources.folder import files_under

    folder = source.expanduser() if source else home.default_source
    sources = files_under(home, folder) if folder else []
    if sources and not replace and ingest_cache.is_up_to_date(home, months, sources):
        log("Nothing has changed since the last ingest")
        return Counter()
    from knockon.dagster_project import launch

    with ingest_cache.recording(home, months, sources):
        return launch.ingest(home, months, source, replace)


@app.command()
def demo(as_json: Json = False, home_path: HomeOption = None) -> None:
    """Run the whole pipeline on a simulated network, offline."""
    from knockon.dagster_project import launch
    from knockon.simulator.demo import prepare_demo

    months, source = prepare_demo(open_home_to_write(home_path))
    home = Home.at(home_path)  # with the demo's settings
    with summarised(home, "demo", months, as_json) as changes:
        changes += launch.ingest(home, months, source)
        launch.train_and_score(home, months)
    if not as_json:
        from knockon.cli.demo_output import print_storm

        print_storm(home)


@app.command()
def ingest(
    first: First,
    last: Last = None,
    source: Source = None,
    replace: Replace = False,
    as_json: Json = False,
    home_path: HomeOption = None,
) -> None:
    """Build everything that needs no model."""
    months, home = month_range(first, last or first), open_home_to_write(home_path)
    with summarised(home, "ingest", months, as_json) as changes:
        changes += _ingest(home, months, source, replace)


@app.command()
def rebuild(as_json: Json = False, home_path: HomeOption = None) -> None:
    """Build again whatever `ingest` makes that is stale, missing or damaged. No source is read."""
    home = open_home_to_write(home_path)
    from knockon.dagster_project import launch

    with summarised(home, "rebuild", [], as_json) as changes:
        changes += launch.rebuild(home)


@app.command()
def run(
    first: First,
    last: Last = None,
    source: Source = None,
    train_until: TrainUntil = "",
    validate_until: ValidateUntil = "",
    models: Models = None,
    replace: Replace = False,
    as_json: Json = False,
    home_path: HomeOption = None,
) -> None:
    """Ingest, train, and score the days after validation."""
    months, home = month_range(first, last or first), open_home_to_write(home_path)
    _check_days(train_until, validate_until)
    chosen = _parse_models(models)
    from knockon.dagster_project import launch

    with summarised(home, "run", months, as_json) as changes:
        changes += _ingest(home, months, source, replace)
        launch.train_and_score(home, months, train_until, validate_until, chosen)


@app.command()
def score(
    first: First, last: Last = None, models: Models = None, as_json: Json = False, home_path: HomeOption = None
) -> None:
    """Score stored months with the models in service."""
    months, home = month_range(first, last or first), open_home_to_write(home_path)
    chosen = _parse_models(models)
    with summarised(home, "score", months, as_json):
        stored = PartitionSet.of(home, FEATURES, months[0], months[-1]).months
        if not stored:
            raise UserError(f"there are no flights for {as_ranges(months)} in {home.root}: run `knockon ingest` first")
        scored = {each.owner for each in PartitionSet.of(home, PREDICTIONS, months[0], months[-1]).partitions}
        able = [name for name in chosen if name in scored or versions_for(home, name, days_of(stored[-1]))]
        if not able:
            raise UserError(
                f"no model in service has data that ends before {as_ranges(stored)} does: train one with `knockon run`"
            )
        from knockon.dagster_project import launch

        launch.score(home, months, able)


@app.command()
def backtest(
    first: First,
    last: Last = None,
    lag_months: Annotated[
        int, typer.Option(min=0, max=120, help="Whole months between a model's data and its month")
    ] = 2,
    home_path: HomeOption = None,
) -> None:
    """Forecast each stored month as on the day, by a model and a warehouse that end some months before it."""
    months, home = month_range(first, last or first), open_home_to_write(home_path)
    from knockon.dagster_project import launch

    launch.backtest(home, months, lag_months)
    print_backtest(home, months, lag_months)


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
    months, home = month_range(first, last or first), open_home_to_write(home_path)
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
    home, chosen = open_home_to_write(home_path), parse_names(papers, PAPERS, "paper")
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
    home = open_home_to_write(home_path)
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
    as_json: Json = False,
    home_path: HomeOption = None,
) -> None:
    """Bring in a named event with its history, train on the time before it, and score it."""
    home = open_home_to_write(home_path)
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

    with summarised(home, "backfill", months_for(events[event]), as_json) as changes:
        changes += launch.backfill(home, events[event], source, replace)
