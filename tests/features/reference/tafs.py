"""Seeded TAFs for the test network, and the inputs that come from them."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from random import Random

from tests.features.reference.airports import AIRPORTS, distance_km, utc_minute
from tests.features.reference.arithmetic import DAY, HOUR, known, mean
from tests.features.reference.network import DAYS
from tests.features.reference.rotation import earlier_legs

WEIGHTS = {"Temporary": 0.5, "Probability 30": 0.3, "Probability 40": 0.4}
# Each code's thunder, snow, freezing rain and precipitation.
CODES = {
    "": (0, 0, 0, 0),
    "FZFG": (0, 0, 0, 0),
    "VCTS": (0.5, 0, 0, 0),
    "+TSRA": (1, 0, 0, 3),
    "-RA": (0, 0, 0, 1),
    "SN": (0, 1, 0, 2),
    "-FZDZ": (0, 0, 1, 1),
}
# By input, its measure and the first and last hour of its mean.
WINDOWS = {
    "severity_around": ("severity", -2, 2),
    "severity_6h": ("severity", -6, -1),
    "severity_12h": ("severity", -12, -1),
    "thunder_around": ("thunder", -2, 2),
    "snow_12h": ("snow", -12, 2),
    "precipitation_around": ("precipitation", -3, 3),
}
HOURLY = ("wind_ms", "gust_ms", "visibility_km", "ceiling_m", "thunder", "snow", "freezing_rain", "precipitation")


@dataclass(frozen=True)
class Group:
    kind: str
    start: int
    end: int
    knots: int | None
    gust_knots: int
    miles: float | None
    ceiling_ft: int | None
    code: str

    @property
    def measures(self):
        wind, gust = (self.knots and round(each * 0.514444, 1) for each in (self.knots, self.gust_knots or self.knots))
        visibility = 10 if self.miles == 6.01 else self.miles and round(self.miles * 1.609344, 3)
        ceiling = min(round((self.ceiling_ft or 99999) * 0.3048), 3000)
        return dict(zip(HOURLY, (wind, gust, visibility, ceiling, *CODES[self.code]), strict=True))


@dataclass(frozen=True)
class Taf:
    airport: str
    issued: int
    groups: tuple


def make_tafs(seed):
    """ASE has none, some issues are missing, and some are amended."""
    random, tafs = Random(seed), []
    for airport in [airport for airport in AIRPORTS if airport != "ASE"]:
        first = utc_minute(airport, DAYS[0], 0) // DAY * DAY - DAY
        for cycle in range(first, first + (len(DAYS) + 2) * DAY, 6 * HOUR):
            if cycle // DAY % 9 != 4 and random.random() < 0.9:
                tafs.append(make_taf(random, airport, cycle - random.choice([20, 30, 40]), cycle + 30 * HOUR))
                if random.random() < 0.3:
                    tafs.append(make_taf(random, airport, cycle + 5 * random.randrange(55), cycle + 30 * HOUR))
    return tafs


def make_taf(random, airport, issued, end):
    def group(kind, start, end):
        is_passing = kind in WEIGHTS
        knots = None if is_passing and random.random() < 0.6 else random.randint(3, 35)
        miles = random.choice([0.5, 2, 5, 6.01, None if is_passing else 6.01])
        gust = random.choice([0, knots + 10]) if knots else 0
        return Group(
            kind, start, end, knots, gust, miles, random.choice([None, 300, 2500, 20000]), random.choice([*CODES])
        )

    starts = [issued, *sorted(random.sample(range(issued // HOUR * HOUR + HOUR, end, 30), 3))]
    kinds = ["Observation", "Forecast", "Forecast", "Forecast"]
    groups = [group(*each) for each in zip(kinds, starts, [*starts[1:], end], strict=True)]
    for start in random.sample(range(issued // HOUR * HOUR, end - 4 * HOUR, HOUR), 2):
        groups.append(group(random.choice([*WEIGHTS]), start, start + HOUR * random.randint(1, 4)))
    return Taf(airport, issued, tuple(groups))


def iem_rows(tafs):
    def stamp(minute):
        return f"{datetime.fromtimestamp(60 * minute, UTC):%Y-%m-%d %H:%M}"

    return [
        {"station": f"K{taf.airport}", "valid": stamp(taf.issued), "fx_valid": stamp(group.start), "ftype": group.kind}
        | {"fx_valid_end": stamp(group.end) if group.kind in WEIGHTS else "", "visibility": group.miles}
        | {"sknt": group.knots, "gust": group.gust_knots, "presentwx": [group.code] if group.code else []}
        | {"skyc": ["FEW", "BKN"] if group.ceiling_ft else ["FEW"], "skyl": known([100, group.ceiling_ft])}
        for taf in tafs
        for group in taf.groups
    ]


@cache
def in_hour(taf, hour):
    """None for an hour that the TAF does not cover."""
    groups = [group for group in taf.groups if max(group.start, taf.issued) < min(hour + HOUR, group.end) > hour]
    if not groups:
        return None
    values = {}
    for name in HOURLY:
        worst = min if name in ("visibility_km", "ceiling_m") else max
        prevailing = worst(group.measures[name] for group in groups if group.kind not in WEIGHTS)
        passing = [
            prevailing + WEIGHTS[group.kind] * (group.measures[name] - prevailing)
            for group in groups
            if group.kind in WEIGHTS and group.measures[name] is not None
        ]
        values[name] = worst([prevailing, *passing])
    parts = [
        values["thunder"] + 0.7 * values["snow"] + 0.7 * values["freezing_rain"] + 0.15 * values["precipitation"],
        0.5 * max(values["gust_ms"] - 8, 0) / 12,
        0.3 * max(8 - values["visibility_km"], 0) / 8,
        0.3 * max(900 - values["ceiling_m"], 0) / 900,
    ]
    return values | {"severity": sum(parts)}


def latest(tafs, airport, cutoff):
    issued = (taf for taf in tafs if taf.airport == airport and taf.issued <= cutoff)
    return max(issued, key=lambda taf: taf.issued, default=None)


def forecast(taf, moment, name):
    hour = moment // HOUR * HOUR
    if not (taf and in_hour(taf, hour)):
        return None
    measure, first, last = WINDOWS.get(name, (name, 0, 0))
    return mean(each[measure] for each in known(in_hour(taf, hour + HOUR * step) for step in range(first, last + 1)))


def busiest(flights):
    counts = Counter(flight.origin for flight in flights)
    return sorted(counts, key=lambda airport: (-counts[airport], airport))[:3]


def taf_inputs(tafs, flights, flight, cutoff):
    def place(prefix, airports, moment, *names):
        issued = [latest(tafs, airport, cutoff) for airport in airports]
        return {f"{prefix}_taf_{name}": mean(known(forecast(taf, moment, name) for taf in issued)) for name in names}

    leaves, that_day = max(flight.sched_dep, cutoff), [other for other in flights.all if other.date == flight.date]
    nearby = [other for other in that_day if other.origin != flight.origin]
    nearby = [other for other in nearby if distance_km(other.origin, flight.origin) <= 150]
    at_dest = "gust_ms", "ceiling_m", "severity_around", "thunder_around", "snow_12h"
    hubs = busiest(other for other in that_day if other.carrier == flight.carrier)
    inputs = {
        **place("origin", [flight.origin], leaves, *HOURLY, "severity", *WINDOWS),
        **place("dest", [flight.dest], max(flight.sched_arr, cutoff), *at_dest),
        **place("nearby", busiest(nearby), leaves, "severity_around", "severity_6h", "precipitation_around"),
        **place("hubs", hubs, leaves, "severity_around", "severity_12h"),
    }
    for back, leg in enumerate(earlier_legs(flight)[:2], 1):
        airports = [leg.origin] if leg and leg.sched_dep >= cutoff else []
        inputs |= place(f"prev{back}", airports, leg and leg.sched_dep, "severity_around")
    is_covered = inputs["origin_taf_severity"] is not None
    return inputs | {"origin_taf_age_min": cutoff - latest(tafs, flight.origin, cutoff).issued if is_covered else None}
