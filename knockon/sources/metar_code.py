"""The code that METARs and the groups of a TAF share, decoded by python-metar into knockon's units."""

import re
import warnings
from typing import NamedTuple

from metar.Metar import Metar

from knockon.sources import lcd_fields

# The library warns of each word that it passes over, such as a TAF's wind shear.
warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"metar\.")

KNOT_MS, MILE_KM, FOOT_M, INCH_MM = 0.514444, 1.609344, 0.3048, 25.4
CEILING_COVERS = ("BKN", "OVC", "VV")
MOST_CHARACTERS = 1000  # the longest real reports have about 400

Layers = list[tuple[str, float | None]]  # each cloud layer's cover, and its base in feet


class Decoded(NamedTuple):
    """None stands for whatever the text does not give."""

    temperature_c: float | None
    dew_point_c: float | None
    wind_speed_ms: float | None
    wind_gust_ms: float | None
    wind_direction_deg: float | None
    visibility_km: float | None
    precipitation_mm: float | None
    is_trace: bool
    cloud_oktas: float | None
    ceiling_m: float | None
    present_weather: str


def decode_report(text: str) -> Decoded:
    text = text[:MOST_CHARACTERS].upper()
    report = Metar(text, month=1, year=2000, strict=False)  # any month that has every day: the time is not used
    layers = [(cover, height.value("FT") if height else None) for cover, height, _ in report.sky]
    rain = None if report.precip_1hr is None else report.precip_1hr.value("IN")
    # A station with a rain gauge leaves the group out of a dry hour, and says PNO if the gauge is broken.
    is_dry = rain is None and bool(re.search(r"\bA[O0]2", text)) and " PNO" not in text
    return Decoded(
        report.temp.value("C") if report.temp else None,
        report.dewpt.value("C") if report.dewpt else None,
        from_knots(report.wind_speed.value("KT")) if report.wind_speed else None,
        from_knots(report.wind_gust.value("KT")) if report.wind_gust else None,
        report.wind_dir.value() if report.wind_dir else None,
        round(report.vis.value("KM"), 3) if report.vis else None,
        0 if is_dry else rain and from_inches(rain),
        rain == 0,
        oktas_of(layers),
        ceiling_of(layers),
        " ".join("".join(filter(None, group)) for group in report.weather),
    )


def decode_taf_group(text: str) -> Decoded:
    """Without a wind in front, a visibility such as 0400 would be read as one. P6SM is the US's way to say 9999."""
    wind = "" if re.match(r"\w+(KT|MPS)\b", text) else "/////KT"
    return decode_report(f"KAAA 010000Z {wind} {text.replace('P6SM', '9999')}")


def from_knots(knots: float) -> float:
    return round(knots * KNOT_MS, 1)


def from_inches(inches: float) -> float:
    """To a tenth of a millimetre, as version 2 of LCD has it."""
    return round(inches * INCH_MM, 1)


def from_miles(miles: float) -> float:
    """Visibility is reported in sixteenths of a mile, which tables round to two decimals."""
    sixteenths = round(miles * 16) / 16
    return round((sixteenths if abs(sixteenths - miles) < 0.006 else miles) * MILE_KM, 3)


def oktas_of(layers: Layers) -> float | None:
    return lcd_fields.sky(" ".join(cover for cover, _ in layers).replace("NSC", "CLR").replace("NCD", "CLR")).oktas


def ceiling_of(layers: Layers) -> float | None:
    bases = [base for cover, base in layers if cover in CEILING_COVERS and base is not None]
    return round(min(bases) * FOOT_M) if bases else None
