"""One self-contained HTML file, from the warehouse."""

import base64
import gzip
from pathlib import Path
from typing import Any

from knockon.errors import UserError
from knockon.months import as_ranges, first_day, last_day, shift
from knockon.report.rendering import render
from knockon.schema.marts import DAILY_CARRIERS
from knockon.storage import warehouse
from knockon.storage.database import fetch_table, prepare, span_of_days
from knockon.storage.files import digest, package_digest, write_text
from knockon.storage.home import SIMULATED_NOTICE, Home
from knockon.storage.partitions import PartitionSet

MOST_MONTHS = 12
END = b"</html>"
PERIOD_QUERIES = (
    "report/days",
    "report/events",
    "report/punctuality",
    "report/daily_shares",
    "report/hours",
    "report/airports",
    "report/absorption_curves",
    "report/aircraft_days",
    "report/weather",
    "report/accuracy",
    "report/stale",
)
SCORED_MONTH_QUERIES = ("report/probability_bins", "report/importances")
FLIGHTS_CREDIT = "the flight records of the US Bureau of Transportation Statistics"
WEATHER_CREDIT = "NOAA's weather reports"


def latest_period(home: Home) -> list[str]:
    """The last unbroken run of months with analysts' tables, a year at most."""
    stored = PartitionSet.of(home, DAILY_CARRIERS).months
    months = stored[-1:]
    while months and len(months) < MOST_MONTHS and shift(months[0], -1) in stored:
        months.insert(0, shift(months[0], -1))
    return months


def build(home: Home, months: list[str], target: Path) -> bool:
    """Returns whether the page had to be written again. Its first line holds a hash of what it was made from."""
    built = warehouse.build_info(home)
    stamp = f"<!doctype html><!-- {digest(built.input_hash if built else None, months, package_digest())} -->\n"
    if target.exists():
        page = target.read_bytes()
        if page.startswith(stamp.encode()) and page.rstrip().endswith(END):
            return False
    write_text(target, stamp + _page(home, months))
    return True


def _page(home: Home, months: list[str]) -> str:
    from plotly.offline import get_plotlyjs

    from knockon.report.sections import sections

    data = _read(home, months)
    if not data["days"]:
        raise UserError(f"the warehouse has no flights from {months[0]} to {months[-1]}")
    parts = sections(data)
    has_weather = data["weather"] or any(row["weather"] not in (None, "unknown") for row in data["absorption_curves"])
    return render(
        "report.html",
        title=f"Flight delays, {data['days'][0]['flight_date']} to {data['days'][-1]['flight_date']}",
        notice=SIMULATED_NOTICE if home.is_simulated else "",
        sources=[] if home.is_simulated else [FLIGHTS_CREDIT, *([WEATHER_CREDIT] if has_weather else [])],
        stale_months=as_ranges([row["month"] for row in data["stale"]]),
        sections=parts,
        data={
            "figures": [figure for part in parts for figure in part.figures],
            "tables": [table for part in parts for table in part.tables],
            "focus": next((part.focus for part in parts if part.focus), None),
        },
        # Plotly alone is nearly 5 MB. Every current browser can unzip it.
        library=base64.b64encode(gzip.compress(get_plotlyjs().encode(), 6, mtime=0)).decode(),
    )


def _read(home: Home, months: list[str]) -> dict[str, list[dict[str, Any]]]:
    from knockon.sources.names import named_airports

    with warehouse.read(home) as db:
        db.execute("use memory; set search_path = 'memory,warehouse'")
        prepare(db, **span_of_days(first_day(months[0]), last_day(months[-1])))
        db.register("named_airports", named_airports())
        data = {Path(name).name: fetch_table(db, name).to_pylist() for name in PERIOD_QUERIES}
        if data["accuracy"]:
            scored_from = first_day(data["accuracy"][0]["month"])
            for name in SCORED_MONTH_QUERIES:
                data[Path(name).name] = fetch_table(db, name, scored_from=scored_from).to_pylist()
    return data
