"""A stored flight, and its aircraft's day as it turned out."""

from datetime import date, timedelta
from typing import Any

from knockon.assets.live.moments import FlightName
from knockon.assets.months import month_of
from knockon.assets.schema import FLIGHTS
from knockon.assets.schema.marts import PROPAGATION
from knockon.assets.storage.engine import connect_without_dagster, query
from knockon.assets.storage.home import Home
from knockon.assets.storage.partitions import Slice
from knockon.errors import UserError


def find_rotation(home: Home, name: FlightName, day: date) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    with connect_without_dagster(home, day=day, **vars(name)) as db:
        for table in (FLIGHTS, PROPAGATION):
            Slice.of(home, table, month_of(day - timedelta(days=1)), month_of(day)).bind(db)
        legs = db.sql(query("live/aircraft_day")).to_arrow_table().to_pylist()
    found = [leg for leg in legs if leg["is_asked"]]
    if not found:
        raise UserError(f"the warehouse has no flight {name} on {day}")
    if len(found) > 1:
        choices = ", ".join(f"{name.carrier}{name.number}:{leg['origin']}" for leg in found)
        raise UserError(f"{name} has several legs on {day}: give one of {choices}")
    return legs, found[0]
