"""Commands that forecast without storing anything, and so without Dagster."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import duckdb
import typer

from knockon.assets.live.moments import FlightName, parse_moment
from knockon.assets.live.rotation import find_rotation
from knockon.assets.modelling.split import parse_day
from knockon.assets.schema import PREDICTIONS
from knockon.assets.storage.engine import rows_of, typed
from knockon.assets.storage.export import check_target, export
from knockon.assets.storage.home import SIMULATED_NOTICE, Home
from knockon.dagster_project.display import print_line
from knockon.dagster_project.options import HomeOption, Out, open_home
from knockon.errors import UserError
from knockon.progress import say

app = typer.Typer()

Weather = Annotated[Path | None, typer.Option("--source", help="Folder with LCD weather up to that time")]
WHAT_IF_COLUMNS = ("p_late_before", "delay_p50_before_min", "added_min")


def _announce(home: Home, notes: list[str]) -> None:
    if home.is_simulated:
        print(SIMULATED_NOTICE)
    for note in notes:
        say(f"Note: {''.join(filter(str.isprintable, note))}")


@app.command()
def forecast(
    file: Annotated[Path, typer.Argument(help="A schedule with tails, and the actual times known so far")],
    as_of: Annotated[str, typer.Option(metavar="UTC_TIME", help="Such as 2024-09-08T18:00; later facts are ignored")],
    source: Weather = None,
    out: Out = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many flights to print")] = 10,
    delay: Annotated[list[str] | None, typer.Option(metavar="FLIGHT=MINUTES", help="What if, such as AA100=45")] = None,
    hold: Annotated[
        list[str] | None, typer.Option(metavar="AIRPORT=FROM/UNTIL", help="What if, such as ORD=19:00/21:00 in UTC")
    ] = None,
    home_path: HomeOption = None,
) -> None:
    """Forecast each flight in a file that has not yet left."""
    moment, home = parse_moment(as_of), open_home(home_path)
    if out:
        check_target(out, file, *home.stores)
    from knockon.assets.live import outlook
    from knockon.assets.live.scenario import Scenario
    from knockon.dagster_project import live_display

    scenario = Scenario.parse(delay or [], hold or [], moment)
    ahead = outlook.from_file(home, file, moment, source)
    forecasts = ahead.forecasts()
    if delay or hold:
        forecasts = scenario.apply(ahead, forecasts)
    if out:
        columns = ", ".join([typed(PREDICTIONS), *WHAT_IF_COLUMNS * bool(delay or hold)])
        with duckdb.connect() as db:
            db.register("forecasts", forecasts)
            rows = f"{rows_of(PREDICTIONS, [])} union all by name from forecasts"
            export(db.sql(f"select {columns} from ({rows}) order by {', '.join(PREDICTIONS.order)}"), out)
    _announce(home, ahead.notes)
    if delay or hold:
        live_display.print_changes(forecasts, max(top, 30))
    else:
        live_display.print_riskiest(ahead, forecasts, top)
    if out:
        say(f"Wrote {forecasts.num_rows:,} forecasts to {out}")


@app.command()
def explain(
    flight: Annotated[str, typer.Argument(help="Such as AA100, or AA100:JFK where it has several legs")],
    day: Annotated[str, typer.Argument(help="Its date, YYYY-MM-DD; not needed with --file")] = "",
    horizon: Annotated[int, typer.Option(min=1, max=2880, help="Minutes before departure")] = 60,
    file: Annotated[Path | None, typer.Option(help="Take the flight from this schedule, as `forecast` does")] = None,
    as_of: Annotated[str, typer.Option(metavar="UTC_TIME", help="Instead of --horizon; needed with --file")] = "",
    source: Weather = None,
    home_path: HomeOption = None,
) -> None:
    """Show one flight: its rotation, what was known, the forecast, the reasons and similar past cases."""
    name, date, moment = FlightName.parse(flight), parse_day(day), parse_moment(as_of) if as_of else None
    home = open_home(home_path)
    from knockon.assets.live import outlook
    from knockon.assets.live.scenario import find_flight
    from knockon.dagster_project import live_display

    if file and moment:
        ahead = outlook.from_file(home, file, moment, source)
        _announce(home, [])
    elif date and not file:
        _announce(home, [])
        legs, stored = find_rotation(home, name, date)
        live_display.print_rotation(legs, stored)
        name, due = FlightName(name.carrier, name.number, stored["origin"]), stored["sched_dep_utc"]
        if not outlook.may_forecast(home, date):
            print_line("There is no forecast to show: no default model's data ends before that day.", after_blank=True)
            return
        ahead = outlook.from_warehouse(home, moment or due - timedelta(minutes=horizon), date)
    else:
        raise UserError("give the flight's date, or --file together with --as-of")
    live_display.print_flight(ahead.take([find_flight(ahead.rows, name, date)]))
