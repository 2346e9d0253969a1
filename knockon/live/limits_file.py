"""Read the planner's file of connections, duty limits and curfews."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knockon.errors import UserError
from knockon.live.arguments import FlightName
from knockon.sources import flight_fields
from knockon.sources.airports import airport_code
from knockon.sources.clocks import Clock
from knockon.sources.user_tables import parsed_column, read_user_table, table_format
from knockon.storage.home import Home

MOST_LIMITS = 100_000
FIELDS = {
    "kind": ("kind", "type"),
    "flight": ("flight",),
    "next_flight": ("next_flight", "onward_flight"),
    "minutes": ("minutes", "mct"),
    "airport": ("airport",),
    "start": ("from", "start"),
    "until": ("until", "end"),
    "label": ("label", "name", "note"),
}
FORMAT = table_format("limits", FIELDS, ["kind"])
NEEDS = {
    "connection": ("flight", "next_flight", "minutes"),
    "duty": ("flight", "until"),
    "curfew": ("airport", "start", "until"),
}


@dataclass(frozen=True)
class Limit:
    """NEEDS has the fields that each kind is sure to have."""

    kind: str
    flight: FlightName
    next_flight: FlightName
    minutes: int
    airport: str
    start: Clock
    until: Clock
    label: str | None


def _flight(text: str) -> FlightName | None:
    try:
        return FlightName.parse(text)
    except UserError:
        return None


def read_limits(home: Home, path: Path) -> list[Limit]:
    text = read_user_table(home, path, FORMAT)
    if text.rows.num_rows > MOST_LIMITS:
        raise UserError(f"{path.name} is over the limit of {MOST_LIMITS:,} rows")
    parsers: dict[str, tuple[Any, str]] = {
        "kind": (lambda kind: kind.lower() if kind.lower() in NEEDS else None, "connection, duty or curfew"),
        **dict.fromkeys(("flight", "next_flight"), (_flight, "a flight, such as AA100 or AA100:JFK")),
        "minutes": (flight_fields.ground_minutes, "a number of minutes"),
        "airport": (airport_code, "an airport's code"),
        **dict.fromkeys(("start", "until"), (flight_fields.clock, "a time, such as 22:30")),
        "label": (str, "text"),
    }
    columns = {field: parsed_column(text, field, *parsers[field]) for field in FIELDS}
    limits = []
    for index in range(text.rows.num_rows):
        row = {field: column.values[column.codes[index]] for field, column in columns.items()}
        if all(value is None for value in row.values()):
            continue
        if lacking := [FIELDS[field][0] for field in NEEDS.get(row["kind"], ["kind"]) if row[field] is None]:
            about = row["flight"] or row["airport"] or row["label"] or "nothing"
            raise UserError(f"{path.name}: the {row['kind'] or 'row'} for {about} has no {' and no '.join(lacking)}")
        limits.append(Limit(**row))
    return limits
