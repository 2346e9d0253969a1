"""The commands that forecast. They store nothing, so they run without Dagster."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from knockon.cli.options import HomeOption, Out, open_home
from knockon.cli.printing import print_line, print_notes, print_notice
from knockon.errors import UserError
from knockon.live.arguments import FlightName, parse_time
from knockon.live.rotation import find_rotation
from knockon.live.startup import prepare_for_brief_run
from knockon.progress import log
from knockon.rules import LONGEST_HORIZON_MIN
from knockon.storage.export import check_target
from knockon.storage.home import Home
from knockon.training.split import parse_day

app = typer.Typer()

PERIOD = "AIRPORT=FROM/UNTIL"
LEAST_PERIOD_MIN, LEAST_FETCH_MIN, LONGEST_PERIOD_MIN = 0.1, 5, 1440

Weather = Annotated[
    Path | None, typer.Option("--source", help="Folder with METARs, TAFs or LCD weather up to that time")
]
Fetch = Annotated[bool, typer.Option("--fetch-weather", help="Download the METARs and TAFs up to that time")]


@app.command()
def forecast(
    file: Annotated[Path, typer.Argument(help="A schedule with tails, and the actual times known so far")],
    as_of: Annotated[
        str, typer.Option(metavar="UTC_TIME", help="Such as 2024-09-08T18:00; later facts are ignored")
    ] = "now",
    source: Weather = None,
    fetch_weather: Fetch = False,
    out: Out = None,
    outlook: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each airport's hours, as --out does")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the day's board, one offline page")] = None,
    every: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="Forecast again this often, and show what changed")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many rows of each list to print")] = 10,
    delay: Annotated[list[str] | None, typer.Option(metavar="FLIGHT=MINUTES", help="What if, such as AA100=45")] = None,
    hold: Annotated[
        list[str] | None, typer.Option(metavar=PERIOD, help="What if nothing leaves it, such as ORD=19:00/21:00 in UTC")
    ] = None,
    ground_stop: Annotated[list[str] | None, typer.Option(metavar=PERIOD, help="What if nothing leaves for it")] = None,
    cancel: Annotated[list[str] | None, typer.Option(metavar="FLIGHT", help="What if it is cancelled")] = None,
    swap: Annotated[
        list[str] | None, typer.Option(metavar="FLIGHT=FLIGHT", help="What if they exchange their aircraft")
    ] = None,
    suggest_swaps: Annotated[bool, typer.Option("--suggest-swaps", help="List the swaps that save most delay")] = False,
    limits: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Connections, duty limits and curfews, for the chance of missing each"),
    ] = None,
    misses: Annotated[Path | None, typer.Option(metavar="FILE", help="Write those chances, as --out does")] = None,
    home_path: HomeOption = None,
) -> None:
    """Forecast each flight in a file that has not yet arrived."""
    moment, home = parse_time(as_of), open_home(home_path)
    _check_targets({"--out": out, "--outlook": outlook, "--misses": misses, "--html": html}, home, file, limits)
    if misses and not limits:
        raise UserError("--misses needs --limits, the file of connections, duty limits and curfews")
    least = LEAST_FETCH_MIN if fetch_weather else LEAST_PERIOD_MIN
    if every is not None and not least <= every <= LONGEST_PERIOD_MIN:
        why = ", since each round asks the weather's publishers again" if fetch_weather else ""
        raise UserError(f"--every must be from {least:g} to {LONGEST_PERIOD_MIN} minutes{why}")
    prepare_for_brief_run()
    from knockon.cli.briefing_output import Outputs, keep_fresh, print_briefing
    from knockon.live.briefing import Request, brief
    from knockon.live.what_if import Scenario
    from knockon.report.board import Board

    scenario = Scenario.parse(moment, *(each or () for each in (delay, hold, ground_stop, cancel, swap)))
    request = Request(file, source, fetch_weather, scenario, top if suggest_swaps else 0, limits)
    outputs, board = Outputs(out, outlook, misses, html), Board(home, brief(home, request, moment), every)
    written = outputs.write(board)
    print_briefing(home, board.briefing, top)
    for line in written:
        log(line)
    if every:
        keep_fresh(home, request, outputs, board, None if as_of.strip().lower() == "now" else moment, top)


def _check_targets(targets: dict[str, Path | None], home: Home, *inputs: Path | None) -> None:
    options_by_path: dict[Path, str] = {}
    for option, path in targets.items():
        if path:
            suffixes = (".html", ".htm") if option == "--html" else ()
            stored = (home.report, home.data_docs, *home.data_folders)
            check_target(path, *filter(None, inputs), *stored, option=option, suffixes=suffixes)
            if (other := options_by_path.setdefault(path.resolve(), option)) != option:
                raise UserError(f"{other} and {option} must be two different files")


@app.command()
def explain(
    flight: Annotated[str, typer.Argument(help="Such as AA100, or AA100:JFK where it has several legs")],
    day: Annotated[str, typer.Argument(help="Its date, YYYY-MM-DD; not needed with --file")] = "",
    horizon: Annotated[int, typer.Option(min=1, max=LONGEST_HORIZON_MIN, help="Minutes before departure")] = 60,
    file: Annotated[Path | None, typer.Option(help="Take the flight from this schedule, as `forecast` does")] = None,
    as_of: Annotated[
        str, typer.Option(metavar="UTC_TIME", help="Instead of --horizon; with --file, now by default")
    ] = "",
    source: Weather = None,
    fetch_weather: Fetch = False,
    home_path: HomeOption = None,
) -> None:
    """Show one flight: its rotation, what was known, the forecast, the reasons and similar past cases."""
    name, date, moment = FlightName.parse(flight), parse_day(day), parse_time(as_of) if as_of else None
    home = open_home(home_path)
    prepare_for_brief_run()
    from knockon.cli import forecast_output
    from knockon.live.forecast import can_forecast, from_file, from_warehouse

    if file:
        live = from_file(home, file, moment or parse_time("now"), source, fetch_weather)
        print_notice(home)
        print_notes(live.notes)
    elif date:
        print_notice(home)
        legs, stored = find_rotation(home, name, date)
        forecast_output.print_rotation(legs, stored)
        if not can_forecast(home, date):
            print_line("There is no forecast to show: no default model's data ends before that day.", after_blank=True)
            return
        name = FlightName(name.carrier, name.number, stored["origin"])
        live = from_warehouse(home, moment or stored["sched_dep_utc"] - timedelta(minutes=horizon), date)
    else:
        raise UserError("give the flight's date, or --file")
    forecast_output.print_flight(live, name, date)
