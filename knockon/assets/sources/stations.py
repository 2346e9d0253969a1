"""Which weather station serves which airport."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from knockon.assets.sources.airports import airports, distances_km
from knockon.assets.sources.delimited import TextFile
from knockon.errors import UserError

STATION_LIST = "lcdv2-station-list.txt"
REACH_KM = 12  # JFK and LGA are 17 km apart, and do not share their weather
# An id's third letter is its network. W is the national airport network, I and A are other airfields; the rest
# (volunteers, buoys) make no hourly aviation reports.
NETWORKS = "WIA"
CANDIDATES = 3

Position = tuple[float, float]


@dataclass(frozen=True)
class Station:
    key: str
    months: list[str]
    latitude: float | None = None
    longitude: float | None = None


@cache
def station_key(station: str) -> str:
    """Versions 1 and 2 give one station different ids, but both end in its WBAN number."""
    match = re.fullmatch(r"(?:[A-Z]{2}W000|[0-9A]\d{4,5})(\d{5})", station)
    return match[1] if match and match[1] != "99999" else station


def read_station_list(path: Path | None) -> dict[str, Position]:
    if path is None:
        return {}
    text = path.read_text(encoding="utf-8", errors="replace")
    rows = re.findall(r"^(\w{11}) +(-?\d+\.\d+) +(-?\d+\.\d+)", text, re.MULTILINE)
    return {station: (float(latitude), float(longitude)) for station, latitude, longitude in rows}


def candidates(flown: Iterable[str], listed: Mapping[str, Position], chosen: Mapping[str, str]) -> dict[str, list[str]]:
    """For each airport, the ids worth trying, best first: a listed station may have closed, or have no file."""
    stations_near = _finder({station: position for station, position in listed.items() if station[2] in NETWORKS})

    def ranked(airport: str) -> list[str]:
        near = stations_near(_position(airport))
        # Of two stations at one airfield, the airport network's has the fuller reports.
        return sorted(near, key=lambda station: near[station] + 3 * NETWORKS.index(station[2]))[:CANDIDATES]

    return {airport: chosen[airport].split() if airport in chosen else ranked(airport) for airport in flown}


def match(
    flown: Iterable[str],
    stations: Iterable[Station],
    listed: Mapping[str, Position],
    chosen: Mapping[str, str],
    earlier: Mapping[str, str],
) -> dict[str, str]:
    """Give each flown airport its nearest station, and each other station to the airport that it stands at."""
    known = {station_key(station): position for station, position in listed.items()}
    places, keys = {}, set()
    for station in stations:
        keys.add(station.key)
        if station.latitude is not None and station.longitude is not None:
            places[station.key] = (station.latitude, station.longitude)
        elif station.key in known:
            places.setdefault(station.key, known[station.key])
    # A station that only the list could place keeps its airport when a later source comes without the list.
    matched = {airport: key for airport, key in earlier.items() if key not in places}
    stations_near, airports_near = _finder(places), _finder({code: _position(code) for code in airports()})
    for airport in flown:
        if near := stations_near(_position(airport)):
            matched[airport] = next(iter(near))
    for key in sorted(places.keys() - matched.values()):
        if near := airports_near(places[key]):
            matched.setdefault(next(iter(near)), key)
    matched |= {airport: station_key(station) for airport, station in chosen.items() if airport in airports()}
    return {airport: key for airport, key in sorted(matched.items()) if key in keys}


def describe_stations(db: DuckDBPyConnection, files: Sequence[TextFile]) -> list[list[Station]]:
    """Settle each station's identity, place and units from `lcd_stations`, and record the keys in `station_keys`."""
    stations: list[list[Station]] = [[] for _ in files]
    keys = []
    for place, name, months, latitude, longitude, icao, fault in db.execute(
        "select file, station, months, latitude, longitude, icao, fault from lcd_stations order by file, station"
    ).fetchall():
        file = files[place]
        if fault:
            raise UserError(f"{file.name}{f', station {name}' if name else ''}: {fault}")
        words = re.split("[^A-Za-z0-9]+", Path(file.member or file.name).stem.upper()) if not name else []
        identity = name or next((word for word in words if re.fullmatch(r"\w{3}\d{8}", word)), "")
        named = {airport.code for airport in airports().values() if airport.icao == icao} or airports().keys() & words
        if latitude is None and len(named) == 1:
            latitude, longitude = _position(*named)
        if not identity and latitude is None:
            raise UserError(
                f"{file.name} lacks the column STATION: add it, or name the file after its airport (JFK.csv)"
            )
        key = station_key(identity) or f"{latitude:.2f},{longitude:.2f}"
        stations[place].append(Station(key, months, latitude, longitude))
        keys.append({"file": place, "station": name, "station_key": key})
    schema = pa.schema({"file": pa.int32(), "station": pa.string(), "station_key": pa.string()})
    db.register("station_keys", pa.Table.from_pylist(keys, schema))
    return stations


def _position(airport: str) -> Position:
    return airports()[airport].latitude, airports()[airport].longitude


def _finder(places: Mapping[str, Position]) -> Callable[[Position], dict[str, float]]:
    """From a position to the distances of the places near enough, nearest first."""
    names, positions = list(places), np.array(list(places.values())).reshape(-1, 2).T

    def within_reach(here: Position) -> dict[str, float]:
        distances = distances_km(*here, *positions)
        near = sorted((float(distances[index]), names[index]) for index in np.flatnonzero(distances <= REACH_KM))
        return {name: distance for distance, name in near}

    return within_reach
