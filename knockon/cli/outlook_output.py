"""Printing the outlook for airports' hours."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from knockon.cli.forecast_output import percent
from knockon.cli.printing import print_line, print_table
from knockon.rules import FEWEST_OUTLOOK_DEPARTURES

HEADINGS = ["airport", "hour, UTC", "forecast weather", "departures", "late", "cancelled", "bad hour"]
BAD_HOUR = "In a bad hour, a fifth of the departures are cancelled or leave over an hour late."
NOTABLE_CHANCE = 0.2


def cells_of(hour: dict[str, Any]) -> list[Any]:
    counts = (f"{hour[name]:.1f}" for name in ("expected_late", "expected_cancelled"))
    place = hour["airport"], f"{hour['hour_utc']:%m-%d %H:%M}", hour["forecast_weather"]
    return [*place, hour["departures"], *counts, percent(hour["p_bad_hour"])]


def print_worst_hours(outlook: pa.Table, count: int) -> None:
    """Each airport's riskiest hour. One or two late flights make a quiet hour bad, so those are left out."""
    is_notable = (pc.field("departures") >= FEWEST_OUTLOOK_DEPARTURES) & (pc.field("p_bad_hour") >= NOTABLE_CHANCE)
    worst: dict[str, dict[str, Any]] = {}
    for hour in outlook.filter(is_notable).sort_by([("p_bad_hour", "descending")]).to_pylist():
        worst.setdefault(hour["airport"], hour)
    if worst:
        print_line(f"The airports most likely to have a bad hour, each at its worst. {BAD_HOUR}", after_blank=True)
        print()
        print_table(HEADINGS, [cells_of(hour) for hour in worst.values()][:count], right_aligned=range(3, 7))
