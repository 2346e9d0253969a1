"""What each input is about: for reasons in plain words, and for what may be missing when a forecast is wanted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knockon.models.inputs import Flags

WEATHER = "temperature|humidity|wind|visibility|precipitation|cloud|ceiling|weather|thunder|rain|snow|freezing|fog"
ROTATION = "^(prev|inbound_|turn_|ready_|upline_|aircraft_|leg_number|is_inbound|is_through)"
FROM_TAILS = f"{ROTATION}|_own_|quick_turn|tight_turn"
HISTORY = (
    "^(record_|shift_|aircraft_(quick|stage|own)|hub_(tight|own_delay_min)|inbound_padding)|capacity|utilisation|24h"
)
# How other flights are doing, and how this one usually does: for these, more never makes a flight more punctual.
TROUBLE = "^(?!prev|inbound_|ready_|aircraft_last).*(delay|late|overdue|cancelled|held|awaited|lost)"
EASE = "prompt"


@dataclass(frozen=True)
class Theme:
    """`late` and `early` put the value of `evidence` into words. Without a value, the theme goes by its name."""

    name: str
    inputs: str
    evidence: str = ""
    late: str = ""
    early: str = ""


def _traffic(name: str, inputs: str, evidence: str, whose: str) -> Theme:
    return Theme(name, inputs, evidence, f"{whose} are leaving {{}} min late", f"{whose} are leaving {{}} min early")


LEAD_TIME = Theme("the lead time", "^horizon_min$")
# An input belongs to the first theme that matches it.
THEMES = (
    LEAD_TIME,
    Theme("the weather at the destination", f"dest_.*({WEATHER})"),
    Theme("the weather at the origin", f"{WEATHER}|severity"),
    _traffic("traffic where the aircraft comes from", "^upline_", "upline_mean_delay_1h_min", "flights up the line"),
    Theme(
        "how this carrier and aircraft usually do",
        "^(carrier$|shift_|aircraft_(quick|stage|own)|hub_(tight|own_delay_min))",
    ),
    Theme(
        "the aircraft's earlier legs",
        f"{ROTATION}|quick_turn",
        "ready_delay_min",
        "the aircraft should be ready {} min late",
        "the aircraft has {} min to spare",
    ),
    Theme(
        "this flight's record",
        "^record_",
        "record_mean_delay_min",
        "this flight usually leaves {} min late",
        "this flight usually leaves {} min early",
    ),
    Theme("the time of day and the schedule", "size_class|density|capacity|utilisation|hub_departures"),
    _traffic("inbound traffic at the origin", "^to_(origin|hub)_", "to_origin_mean_delay_min", "flights bound here"),
    _traffic("traffic at the destination", "^(to_)?dest_", "to_dest_mean_delay_min", "flights to the destination"),
    _traffic("traffic at the origin", "^(origin|hub)_", "origin_mean_delay_3h_min", "departures here"),
    _traffic("the carrier's day", "^carrier_", "carrier_mean_delay_3h_min", "the carrier's flights"),
)
SCHEDULE = 7  # also takes whatever is left


def matching(pattern: str, names: Sequence[str]) -> Flags:
    return np.array([re.search(pattern, name) is not None for name in names])


def membership(names: Sequence[str]) -> np.ndarray:
    """[inputs, themes], with a single 1 in each row."""
    matches = np.stack([matching(theme.inputs, names) for theme in THEMES], axis=1)
    return np.asarray(
        np.eye(len(THEMES), dtype=np.float32)[np.where(matches.any(axis=1), matches.argmax(axis=1), SCHEDULE)]
    )
