"""A forecast's strongest themes, in plain words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.models.inputs import Floats, numbers
from knockon.models.traits import Theme

THEMES = list(Theme)
MOST_REASONS = 3
SMALLEST_EFFECT = 0.15  # in log odds; the first reason is given however small its effect
NO_EVIDENCE = -10_000


@dataclass(frozen=True)
class Evidence:
    """An input whose value a reason quotes, and the wording for a late value and for an early one."""

    input: str
    late: str
    early: str


def _leaving(input: str, flights: str) -> Evidence:
    return Evidence(input, f"{flights} are leaving {{}} min late", f"{flights} are leaving {{}} min early")


# A theme that is not here, or whose input is unknown for a flight, is given by its name alone.
EVIDENCE = {
    Theme.ROTATION: Evidence(
        "ready_delay_min", "the aircraft should be ready {} min late", "the aircraft has {} min to spare"
    ),
    Theme.FLIGHT_HISTORY: Evidence(
        "record_mean_delay_min", "this flight usually leaves {} min late", "this flight usually leaves {} min early"
    ),
    Theme.UPLINE_TRAFFIC: _leaving("upline_mean_delay_1h_min", "flights up the line"),
    Theme.INBOUND_TRAFFIC: _leaving("to_origin_mean_delay_min", "flights bound here"),
    Theme.DEST_TRAFFIC: _leaving("to_dest_mean_delay_min", "flights to the destination"),
    Theme.ORIGIN_TRAFFIC: _leaving("origin_mean_delay_3h_min", "departures here"),
    Theme.CARRIER_TRAFFIC: _leaving("carrier_mean_delay_3h_min", "the carrier's flights"),
}


def reasons_in_words(effects: Floats, rows: pa.Table) -> pa.Array:
    """`effects` is [flights, themes], in log odds. Each reason has its evidence and its factor on the odds."""
    flights, strength = np.arange(rows.num_rows), abs(effects)
    strength[:, THEMES.index(Theme.LEAD_TIME)] = -1  # the lead time is no reason for a delay
    unknown = np.full(rows.num_rows, np.nan, np.float32)
    evidence = np.stack([numbers(rows, EVIDENCE[each].input) if each in EVIDENCE else unknown for each in THEMES])
    reasons = []
    for rank, theme in enumerate(np.argsort(-strength, axis=1)[:, :MOST_REASONS].T):
        effect = effects[flights, theme]
        minutes = np.nan_to_num(evidence[theme, flights].round().clip(-9999, 9999), nan=NO_EVIDENCE).astype(int)
        # The factor is in tenths, and is rounded to a whole number from 10 on.
        tenths = (10 * np.exp(abs(effect).clip(max=6.9))).round().astype(int)
        tenths = np.where(tenths < 100, tenths, (tenths + 5) // 10 * 10)
        # Many flights share a reason, so its parts are packed into one integer and each distinct one is worded once.
        parts, shape = (theme, minutes - NO_EVIDENCE, tenths, effect > 0), (len(THEMES), 2**16, 2**15, 2)
        distinct, index = np.unique(np.ravel_multi_index(parts, shape), return_inverse=True)
        phrases = map(_phrase, *(part.tolist() for part in np.unravel_index(distinct, shape)))
        is_left_out = (abs(effect) < SMALLEST_EFFECT) & (rank > 0)
        reasons.append(pa.array(phrases, pa.string()).take(pa.array(index, mask=is_left_out)))
    return pc.binary_join_element_wise(*reasons, "; ", null_handling="skip")


def _phrase(theme_index: int, shifted_minutes: int, tenths: int, raises_odds: int) -> str:
    theme, minutes = THEMES[theme_index], shifted_minutes + NO_EVIDENCE
    words = theme.value
    if minutes != NO_EVIDENCE:
        words = (EVIDENCE[theme].late if minutes > 0 else EVIDENCE[theme].early).format(abs(minutes))
    return f"{words.replace(' 0 min early', ' on time')} (odds {'x' if raises_odds else '/'}{tenths / 10:g})"
