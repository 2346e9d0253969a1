"""The demo's last storm, as it was forecast a day ahead."""

from datetime import timedelta

import pyarrow.compute as pc

from knockon.cli.outlook_output import BAD_HOUR, HEADINGS, cells_of
from knockon.cli.printing import print_line, print_table
from knockon.live.forecast import can_forecast, from_warehouse
from knockon.live.outlook import live_outlook
from knockon.simulator.demo import FORECAST_STORM
from knockon.storage import warehouse
from knockon.storage.database import fetch_rows
from knockon.storage.home import Home

DAY, MARGIN = timedelta(days=1), timedelta(hours=3)


def print_storm(home: Home) -> None:
    storm = FORECAST_STORM
    start, end = storm.start.replace(tzinfo=None), storm.end.replace(tzinfo=None)
    if not can_forecast(home, start.date()):
        return
    live = from_warehouse(home, start - DAY, start.date())
    hour = pc.field("hour_utc")
    is_shown = (pc.field("airport") == storm.airport) & (hour >= start - MARGIN) & (hour < end)
    with warehouse.read(home) as db:
        happened = dict(fetch_rows(db, "cli/airport_hours", airport=storm.airport, day=start.date()))
    outlook = live_outlook(live, live.predictions()).filter(is_shown)
    print_line(
        f"A simulated storm hit {storm.airport} from {start:%Y-%m-%d %H:%M} to {end:%H:%M} UTC. "
        f"This was the outlook at {live.as_of:%Y-%m-%d %H:%M}, a day before. {BAD_HOUR}",
        after_blank=True,
    )
    print()
    rows = [[*cells_of(each), *happened[each["hour_utc"]]] for each in outlook.to_pylist()]
    print_table([*HEADINGS, "were late", "were cancelled"], rows, right_aligned=range(3, 9))
