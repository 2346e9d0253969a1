"""A stored flight, and its aircraft's day as it turned out."""

from datetime import date, timedelta
from typing import Any

from knockon.errors import UserError
from knockon.live.arguments import FlightName
from knockon.months import month_of
from knockon.schema import FLIGHTS
from knockon.schema.marts import PROPAGATION
from knockon.storage.database import connect_without_dagster, fetch_table
from knockon.storage.home import Home
from knockon.storage.partitions import bind_months


def find_rotation(home: Home, name: FlightName, day: date) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    with connect_without_dagster(home, day=day, **vars(name)) as db:
        bind_months(db, home, (FLIGHTS, PROPAGATION), month_of(day - timedelta(days=1)), month_of(day))
        legs = fetch_table(db, "live/aircraft_day").to_pylist()
    found = [leg for leg in legs if leg["is_requested"]]
    if not found:
        raise UserError(f"the warehouse has no flight {name} on {day}")
    if len(found) > 1:
        choices = ", ".join(f"{name.carrier}{name.number}:{leg['origin']}" for leg in found)
        raise UserError(f"{name} has several legs on {day}: give one of {choices}")
    return legs, found[0]
