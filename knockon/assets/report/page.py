"""One self-contained HTML file, from the warehouse."""

import base64
import gzip
import json
from pathlib import Path

from knockon.assets.months import first_day, shift
from knockon.assets.schema.marts import DAILY_CARRIERS
from knockon.assets.storage import warehouse
from knockon.assets.storage.engine import query, set_variables
from knockon.assets.storage.files import digest, package_digest, write_text
from knockon.assets.storage.home import SIMULATED_NOTICE, Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError

MOST_MONTHS = 12


def latest_period(home: Home) -> list[str]:
    """The last unbroken run of months with analysts' tables, a year at most."""
    stored = Slice.of(home, DAILY_CARRIERS).months
    months = stored[-1:]
    while months and len(months) < MOST_MONTHS and shift(months[0], -1) in stored:
        months.insert(0, shift(months[0], -1))
    return months


def build(home: Home, months: list[str], target: Path) -> bool:
    """Whether the page had to be made anew. Its first line says what it was made from."""
    with warehouse.read(home) as db:
        edition = db.execute("select recipe from about").fetchall()
    stamp = f"<!doctype html><!-- {digest(edition, months, package_digest())} -->\n"
    if target.exists():
        with target.open(encoding="utf-8") as page:
            if page.readline() == stamp:
                return False
    write_text(target, stamp + render(home, months))
    return True


def render(home: Home, months: list[str]) -> str:
    import jinja2
    from plotly.offline import get_plotlyjs

    from knockon.assets.report.sections import sections

    data = _read(home, months)
    if not data["days"]:
        raise UserError(f"the warehouse has no flights from {months[0]} to {months[-1]}")
    parts = sections(data)
    template = jinja2.Environment(autoescape=True).from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    return template.render(
        period=f"{data['days'][0]['flight_date']} to {data['days'][-1]['flight_date']}",
        notice=SIMULATED_NOTICE if home.is_simulated else "",
        sections=parts,
        figures=json.loads(json.dumps([figure for part in parts for figure in part.figures], default=str)),
        # Plotly alone is nearly 5 MB. Every current browser can unzip it.
        library=base64.b64encode(gzip.compress(get_plotlyjs().encode(), 6, mtime=0)).decode(),
    )


def _read(home: Home, months: list[str]) -> dict[str, list[dict[str, object]]]:
    from knockon.assets.sources.airports import airports_table

    with warehouse.read(home) as db:
        db.execute("use memory; set search_path = 'memory,warehouse'")
        db.execute(query("macros") + query("report/macros"))
        db.register("airports", airports_table())
        set_variables(db, span_start=first_day(months[0]), span_end=first_day(shift(months[-1], 1)))

        def ask(*names: str) -> dict[str, list[dict[str, object]]]:
            return {name: db.sql(query(f"report/{name}")).to_arrow_table().to_pylist() for name in names}

        data = ask("days", "events", "hours", "airports", "absorption_curves", "aircraft_days", "accuracy")
        if data["accuracy"]:
            set_variables(db, scored_from=first_day(str(data["accuracy"][0]["month"])))
            data |= ask("chances", "importances")
    return data
