"""The commands that forecast. They store nothing, so they run without Dagster."""

import atexit
import gc
import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from knockon.cli.options import HomeOption, Out, open_home
from knockon.cli.printing import print_line, print_notice, printable
from knockon.errors import UserError
from knockon.live.arguments import FlightName, parse_time
from knockon.live.rotation import find_rotation
from knockon.progress import log
from knockon.rules import LONGEST_HORIZON_MIN
from knockon.storage.export import check_target, export_table
from knockon.training.split import parse_day

app = typer.Typer()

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
        Path | None, typer.Option(metavar="FILE", help="Write each airport's hours to this .csv or .parquet file")
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many flights to print")] = 10,
    delay: Annotated[list[str] | None, typer.Option(metavar="FLIGHT=MINUTES", help="What if, such as AA100=45")] = None,
    hold: Annotated[
        list[str] | None, typer.Option(metavar="AIRPORT=FROM/UNTIL", help="What if, such as ORD=19:00/21:00 in UTC")
    ] = None,
    home_path: HomeOption = None,
) -> None:
    """Forecast each flight in a file that has not yet arrived."""
    moment, home = parse_time(as_of), open_home(home_path)
    if out:
        check_target(out, file, *home.data_folders)
    if outlook:
        check_target(outlook, file, *home.data_folders, option="--outlook")
        if out and out.resolve() == outlook.resolve():
            raise UserError("--out and --outlook must be two different files")
    _prepare_for_brief_run()
    from knockon.cli import forecast_output
    from knockon.cli.outlook_output import print_worst_hours
    from knockon.live.forecast import from_file
    from knockon.live.outlook import live_outlook
    from knockon.live.output import all_flights
    from knockon.live.what_if import WHAT_IF_COLUMNS, Scenario

    scenario = Scenario.parse(delay or [], hold or [], moment) if delay or hold else None
    live = from_file(home, file, moment, source, fetch_weather)
    predictions = scenario.apply(live, live.predictions()) if scenario else live.predictions()
    if out:
        export_table(flights := all_flights(live, predictions, WHAT_IF_COLUMNS if scenario else ()), out)
    hours = live_outlook(live, predictions)
    if outlook:
        export_table(hours, outlook)
    print_notice(home)
    _print_notes(live.notes)
    if scenario:
        forecast_output.print_changes(predictions, max(top, 30))
    else:
        forecast_output.print_riskiest(live, predictions, top)
    print_worst_hours(hours, top)
    if out:
        log(f"Wrote {flights.num_rows:,} flights to {out}")
    if outlook:
        log(f"Wrote {hours.num_rows:,} airports' hours to {outlook}")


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
    _prepare_for_brief_run()
    from knockon.cli import forecast_output
    from knockon.live.forecast import can_forecast, from_file, from_warehouse

    if file:
        live = from_file(home, file, moment or parse_time("now"), source, fetch_weather)
        print_notice(home)
        _print_notes(live.notes)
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


def _prepare_for_brief_run() -> None:
    """A fifth of these commands' time would go to searching for cycles, and to XGBoost's optional scikit-learn."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
    gc.disable()
    atexit.register(gc.freeze)


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        log(f"Note: {printable(note)}")
