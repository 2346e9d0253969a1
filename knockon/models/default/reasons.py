"""What moves a forecast most, in plain words and in minutes of expected delay."""

import re
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knockon.models.calibration import sigmoid
from knockon.models.default.distribution import Distribution
from knockon.models.inputs import Floats, Indices, numbers
from knockon.models.traits import Theme
from knockon.rules import LATE_MIN

THEMES = list(Theme)
ROTATION, LEAD_TIME = THEMES.index(Theme.ROTATION), THEMES.index(Theme.LEAD_TIME)
MOST_REASONS = 3
NO_REASON = "nothing stands out"
ORDINARY_LATE_MIN = 60  # where the aircraft is late, a late flight's mean delay beyond this is put down to it
NOTABLE_DELAY_MIN = 5  # a mean delay below this is no evidence of lateness


class Figure(IntEnum):
    """Which figure a reason quotes. It quotes one only if that points the same way as its effect."""

    NONE, LATE, EARLY, ON_TIME = range(4)


# For a theme, the input that a reason can quote, and the words that lead up to it.
EVIDENCE = {
    Theme.FLIGHT_HISTORY: ("record_mean_delay_min", "this flight usually leaves"),
    Theme.UPLINE_TRAFFIC: ("upline_mean_delay_1h_min", "flights up the line are leaving"),
    Theme.INBOUND_TRAFFIC: ("to_origin_mean_delay_min", "flights bound here are leaving"),
    Theme.DEST_TRAFFIC: ("to_dest_mean_delay_min", "flights to the destination are leaving"),
    Theme.ORIGIN_TRAFFIC: ("origin_mean_delay_3h_min", "departures here are leaving"),
    Theme.CARRIER_TRAFFIC: ("carrier_mean_delay_3h_min", "the carrier's flights are leaving"),
}
INBOUND_STATES = {
    "not_due": "has yet to leave",
    "overdue": "is overdue on its gate",
    "airborne": "is on its way",
    "landed": "has arrived",
    "diverted": "seems to have diverted",
    "cancelled": "is cancelled",
}


def _wordings(theme: Theme, state: str | None) -> list[str]:
    """One for each Figure. `@` stands for the inbound flight, and `#` for the figure."""
    if theme is Theme.LEAD_TIME:
        return ["overdue on its gate"] * len(Figure)
    if theme is Theme.ROTATION:
        if state is None:
            return ["no earlier leg of its aircraft is known"] * len(Figure)
        inbound = f"inbound@ {INBOUND_STATES[state]}"
        plain = f"{theme.value}: {inbound}"
        return [
            plain,
            f"{inbound}, and the aircraft should be ready # min late",
            f"{inbound}, with # min to spare",
            plain,
        ]
    if theme not in EVIDENCE:
        return [theme.value] * len(Figure)
    return [theme.value, *(f"{EVIDENCE[theme][1]} {end}" for end in ("# min late", "# min early", "on time"))]


# By theme, the inbound's state and the figure. Each is split at its marks, so that Arrow can fill them for all rows.
WORDINGS = [each for theme in THEMES for state in (*INBOUND_STATES, None) for each in _wordings(theme, state)]
PARTS = [
    pa.array(part) for part in zip(*(re.findall("([^@#]*)@?([^#]*)#?(.*)", each)[0] for each in WORDINGS), strict=True)
]
HAS_INBOUND, HAS_FIGURE = (np.array([mark in each for each in WORDINGS]) for mark in "@#")


def minutes_by_theme(effects: Floats, forecast: Distribution, rows: pa.Table) -> Floats:
    """[flights, themes]: how far the expected delay would fall if that theme alone were as for a typical flight.

    `effects` is the same in log odds of late. The lead time is no cause of delay, so its place holds the wait so far.
    """
    chance = forecast.chance_above(LATE_MIN).astype(float).clip(1e-9, 1 - 1e-9)
    if_punctual, if_late = forecast.side_means()
    wait, ready = np.maximum(-numbers(rows, "horizon_min"), 0), _ready_delay(rows)
    ordinary_late = np.where(ready > LATE_MIN, np.minimum(if_late, ORDINARY_LATE_MIN), if_late)
    more_often_late = chance[:, None] - sigmoid(np.log(chance / (1 - chance))[:, None] - effects)
    minutes = more_often_late * (ordinary_late - if_punctual).clip(min=0)[:, None]
    minutes[:, ROTATION] += chance * (if_late - ordinary_late)
    # A flight that is late already has no chance of late left to move.
    is_late = wait >= LATE_MIN
    minutes[is_late] = 0
    minutes[is_late, ROTATION] = np.nan_to_num(np.minimum(ready, forecast.mean()) - wait)[is_late].clip(min=0)
    minutes[:, LEAD_TIME] = wait
    return np.asarray(minutes)


def reasons_in_words(minutes: Floats, rows: pa.Table) -> pa.Array:
    flights, minutes = np.arange(rows.num_rows), minutes.round().astype(int)
    figures = np.full((len(THEMES), rows.num_rows), np.nan, np.float32)
    for each, (name, _) in EVIDENCE.items():
        figures[THEMES.index(each)] = numbers(rows, name).round()
    figures[ROTATION] = _ready_delay(rows)
    state = pc.index_in(rows["prev1_state"], pa.array(INBOUND_STATES)).fill_null(len(INBOUND_STATES)).to_numpy()
    inbound, reasons = _inbound_names(rows), list[pa.Array]()
    for theme in np.argsort(-abs(minutes), axis=1, kind="stable")[:, :MOST_REASONS].T:
        effect, figure = minutes[flights, theme], figures[theme, flights]
        is_late = (effect > 0) & (figure >= np.where(theme == ROTATION, 1, NOTABLE_DELAY_MIN))
        kind = np.select([is_late, (effect < 0) & (figure < 0), (effect < 0) & (figure == 0)], list(Figure)[1:])
        wording = (theme * (len(INBOUND_STATES) + 1) + state) * len(Figure) + kind
        start, middle, end = (part.take(wording) for part in PARTS)
        quoted = _text(abs(np.nan_to_num(figure)).astype(int))
        reason = pc.binary_join_element_wise(
            *(
                start,
                pc.if_else(HAS_INBOUND[wording], inbound, ""),
                middle,
                pc.if_else(HAS_FIGURE[wording], quoted, ""),
            ),
            *(end, pc.if_else(effect > 0, " (+", " ("), _text(effect), " min)", ""),
        )
        reasons.append(pc.if_else(effect != 0, reason, None if reasons else NO_REASON))
    return pc.binary_join_element_wise(*reasons, "; ", null_handling="skip")


def _ready_delay(rows: pa.Table) -> Floats:
    return numbers(rows, "ready_delay_min")


def _inbound_names(rows: pa.Table) -> pa.Array:
    carrier, number, origin = (
        rows[name].cast(pa.string()) for name in ("carrier", "inbound_flight_number", "inbound_origin")
    )
    return pc.binary_join_element_wise(" ", carrier, number, " from ", origin, "").fill_null("").combine_chunks()


def _text(values: Indices) -> pa.Array:
    return pa.array(values).cast(pa.string())
