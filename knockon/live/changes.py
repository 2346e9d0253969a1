"""What has changed from one forecast of a file to the next."""

from datetime import timedelta
from typing import Any, NamedTuple

import pyarrow as pa

from knockon.schema import KEY

NOTABLE = timedelta(minutes=10)
COLUMNS = (*KEY, "status", "tail", "forecast_dep_utc", "forecast_arr_utc")
MOVED = {"forecast_dep_utc": "leave", "forecast_arr_utc": "arrive"}


class Change(NamedTuple):
    carrier: str
    flight_number: int
    origin: str
    dest: str
    text: str
    weight: float  # for the order: the minutes that it moved, or more for other news


def changes_between(before: pa.Table, after: pa.Table) -> list[Change]:
    """Both are as `all_flights` gives them. The largest change comes first."""
    earlier = {tuple(row[name] for name in KEY): row for row in before.select(COLUMNS).to_pylist()}
    changes = []
    for row in after.select(COLUMNS).to_pylist():
        if news := _news(earlier.get(key := tuple(row[name] for name in KEY)), row):
            changes.append(Change(key[1], key[2], key[3], key[4], *news))
    return sorted(changes, key=lambda change: -change.weight)


def _news(was: dict[str, Any] | None, now: dict[str, Any]) -> tuple[str, float] | None:
    if was is None:
        return "is new in the file", 0
    if now["status"] != was["status"] and {now["status"], was["status"]} & {"cancelled", "diverted"}:
        return f"is now {now['status']}", float("inf")
    parts, minutes = [], 0.0
    if now["tail"] != was["tail"]:
        parts.append(f"now has {now['tail'] or 'no tail'}")
    name = "forecast_arr_utc" if now["status"] == "airborne" else "forecast_dep_utc"
    if now[name] and was[name] and abs(moved := now[name] - was[name]) >= NOTABLE:
        minutes = abs(moved) / timedelta(minutes=1)
        parts.append(f"should {MOVED[name]} {minutes:.0f} min {'later' if now[name] > was[name] else 'earlier'}")
    return (", and ".join(parts), minutes) if parts else None
