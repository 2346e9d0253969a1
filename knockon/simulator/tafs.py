"""Forecasts of the simulated storms, in IEM's layout. They err in time and strength, miss some, and invent some."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

from knockon.simulator.network import MINUTE, Storm, World
from knockon.sources.airports import airports

Row = dict[str, str]
HOUR = timedelta(hours=1)
MISSED_SHARE, FALSE_ALARM_SHARE = 0.15, 0.04  # of the local storms in each TAF, and of the TAFs
CERTAIN_STRENGTH = 0.9  # a storm this strong is never missed


def taf_rows(rng: random.Random, world: World, code: str) -> Iterator[Row]:
    """Four a day, and an amendment soon after a storm begins."""
    storms = [storm for storm in world.storms if storm.airport == code]
    first = datetime.combine(world.days[0] - timedelta(days=1), time(), UTC) - 30 * MINUTE
    routine = [first + 6 * HOUR * count for count in range(4 * (len(world.days) + 2))]
    for issued in sorted({*routine, *(storm.start + 20 * MINUTE for storm in storms)}):
        expected = list(_expected_storms(rng, code, storms, issued))
        taf = {"station": airports()[code].icao, "valid": _stamp(issued), "is_amendment": str(issued not in routine)}
        yield taf | _group(rng, "Observation", issued)
        for storm in sorted(expected, key=lambda storm: storm.start)[:1]:
            if storm.strength > 0.6:
                yield taf | _group(rng, "Forecast", storm.start, storm.strength)
                yield taf | _group(rng, "Forecast", storm.end)
            else:
                kind = "Temporary" if storm.strength > 0.4 else "Probability 30"
                yield taf | _group(rng, kind, storm.start, storm.strength) | {"fx_valid_end": _stamp(storm.end)}


def _expected_storms(rng: random.Random, code: str, storms: list[Storm], issued: datetime) -> Iterator[Storm]:
    hour = issued.replace(minute=0) + HOUR
    for storm in storms:
        lead = (storm.start - issued) / HOUR
        is_seen = lead < 0 or storm.strength > CERTAIN_STRENGTH or rng.random() > MISSED_SHARE
        if storm.end > hour and lead < 28 and is_seen:
            slip = HOUR * round(rng.gauss(0, max(lead, 0) / 15))
            start = max(hour, storm.start.replace(minute=0) + slip)
            end = min(max(start + HOUR, storm.end.replace(minute=0) + slip), hour + 32 * HOUR)
            yield replace(storm, start=start, end=end, strength=min(1, storm.strength + rng.gauss(0, 0.08)))
    if rng.random() < FALSE_ALARM_SHARE:
        start = hour + HOUR * rng.randrange(24)
        yield Storm(code, start, start + 4 * HOUR, rng.uniform(0.3, 0.7))


def _group(rng: random.Random, kind: str, start: datetime, storm: float = 0) -> Row:
    knots = round(abs(rng.gauss(8, 3)) + 23 * storm)
    weather = "+TSRA" if storm > 0.8 else "TSRA" if storm > 0.5 else "-RA"
    return {
        "fx_valid": _stamp(start),
        "fx_valid_end": "",
        "sknt": f"{knots}.0",
        "drct": f"{rng.randrange(10, 361, 10)}.0",
        "gust": f"{knots + 12 if storm > 0.5 else 0}.0",
        "visibility": f"{max(1, round(6 * (1 - storm)))}.0" if storm else "6.01",
        "presentwx": str([weather] if storm else []),
        "skyc": str(["OVC" if storm else "FEW"]),
        "skyl": str([100 * round(33 - 29 * storm) if storm else 25000]),
        "ftype": kind,
    }


def _stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
