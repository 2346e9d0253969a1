"""What the text in each of LCD's fields means, in the file's own units."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from knockon.sources.values import measure, remembering

OKTAS = {"OVC|VV": 8, "BKN": 7, "SCT": 4, "FEW": 2, "CLR|SKC": 0}
CONDITIONS = {"is_thunder": "TS", "is_rain": "RA|DZ", "is_snow": "SN|SG|PL", "is_freezing": "FZ", "is_fog": "FG|BR"}


class Sky(NamedTuple):
    oktas: int | None
    ceiling_hundreds: float | None


def station_id(text: str) -> str:
    """A spreadsheet takes a version 1 id for a number, and may give it decimals or thousands marks."""
    return re.sub(r"^WBAN:|[.,]00?$|\W(?=\d{3})", "", text.upper())


@remembering
def is_hectopascals(text: str) -> bool | None:
    """Pressure reads about 30 in inches and 1010 in hectopascals, with or without a thousands mark."""
    if re.match(r"(1\D?\d{3}|[5-9]\d\d)(\D|$)", text):
        return True
    return False if re.match(r"[23]\d(\D|$)", text) else None


def is_trace(text: str) -> bool:
    return text.upper() in ("T", "TS")


def precipitation(text: str) -> float | None:
    return 0 if is_trace(text) else measure(text)


@remembering
def sky(text: str) -> Sky:
    """Layers come lowest first, as COVER:oktas base."""
    layers = text.upper()
    ceiling = re.search(r"(?:BKN|OVC|VV)(?::\d+)?S? ([\d.,]+)", layers)
    oktas = next((oktas for pattern, oktas in OKTAS.items() if re.search(pattern, layers)), None)
    return Sky(oktas, measure(ceiling[1]) if ceiling else None)


@remembering
def conditions(text: str) -> frozenset[str]:
    return frozenset(name for name, pattern in CONDITIONS.items() if re.search(pattern, text.upper()))


def _wind_direction(text: str) -> float | None:
    """Variable wind has no direction, and nor has calm wind, which version 1 gives as 0."""
    return 0 if text.upper() == "VRB" else measure(text)


MEASURES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("temperature", "temperature_c", "temperature_f", "humidity", "visibility"), measure),
    **dict.fromkeys(("wind_speed", "wind_gust"), measure),
    "wind_direction": _wind_direction,
    "precipitation": precipitation,
}
