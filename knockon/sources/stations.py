"""Which weather station serves which airport."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from knockon.sources.airports import airport_code, airport_of_station, airports, distances_km

STATION_LIST = "lcdv2-station-list.txt"
MOST_DISTANCE_KM = 12  # JFK and LGA are 17 km apart, and do not share their weather
SAME_SITE_KM = 5
# An id's third letter is its network. W is the national airport network, and I and A are other airfields. The rest,
# such as volunteers and buoys, make no hourly aviation reports.
NETWORKS = "WIA"
CANDIDATES = 3

Position = tuple[float, float]


@dataclass(frozen=True)
class Station:
    key: str
    months: list[str]
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True)
class StationList:
    """NOAA's list of stations."""

    by_id: Mapping[str, Position]

    @cached_property
    def by_key(self) -> dict[str, Position]:
        return {station_key(station): position for station, position in self.by_id.items()}


def station_key(station: str) -> str:
    """Versions 1 and 2 give one station different ids, but both end in its WBAN number."""
    match = re.fullmatch(r"(?:[A-Z]{2}W000|[0-9A]\d{4,5})(\d{5})", station)
    return match[1] if match and match[1] != "99999" else station


def read_station_list(path: Path | None) -> StationList:
    text = path.read_text(encoding="utf-8", errors="replace") if path else ""
    rows = re.findall(r"^(\w{11}) +(-?\d+\.\d+) +(-?\d+\.\d+)", text, re.MULTILINE)
    return StationList({station: (float(latitude), float(longitude)) for station, latitude, longitude in rows})


def candidate_stations(flown: Iterable[str], listed: StationList, overrides: Mapping[str, str]) -> dict[str, list[str]]:
    """For each airport, the ids worth trying, best first. A listed station may have closed, or have no file."""
    stations_near = _nearby_search({id: position for id, position in listed.by_id.items() if id[2] in NETWORKS})

    def ranked(airport: str) -> list[str]:
        distances = stations_near(airports()[airport].position)
        # Of two stations at one airfield, the airport network's has the fuller reports.
        return sorted(distances, key=lambda station: distances[station] + 3 * NETWORKS.index(station[2]))[:CANDIDATES]

    chosen = _by_code(overrides)
    return {airport: chosen[airport].split() if airport in chosen else ranked(airport) for airport in flown}


def match_stations(
    flown: Iterable[str],
    stations: Sequence[Station],
    listed: StationList,
    overrides: Mapping[str, str],
    earlier: Mapping[str, str],
) -> dict[str, str]:
    """Give each flown airport its nearest station, and give each other station to the airport that it is at."""
    positions, keys = _positions(stations, listed), {station.key for station in stations}
    # A station whose position came from the list keeps its airport when a later source comes without the list.
    matched = {airport: key for airport, key in _by_code(earlier).items() if key not in positions}
    stations_near = _nearby_search(positions)
    airports_near = _nearby_search({code: airport.position for code, airport in airports().items()})
    for airport in flown:
        if near := stations_near(airports()[airport].position):
            matched[airport] = next(iter(near))
    for key in sorted(positions.keys() - matched.values()):
        if near := airports_near(positions[key]):
            matched.setdefault(next(iter(near)), key)
    matched |= {airport: station_key(station) for airport, station in _by_code(overrides).items()}
    return {airport: key for airport, key in sorted(matched.items()) if key in keys}


def with_same_site(
    matched: Mapping[str, str], stations: Sequence[Station], listed: StationList, overrides: Mapping[str, str]
) -> dict[str, list[str]]:
    """Each airport's stations, its matched one first.

    A file that names only its airport holds the reports of the station there, so the two add up. So do METARs, whose
    station is the airport's ICAO code, unless the settings leave the airport without weather.
    """
    stations_near, served = _nearby_search(_positions(stations, listed)), {}
    for airport, first in matched.items():
        on_site = [key for key, km in stations_near(airports()[airport].position).items() if km <= SAME_SITE_KM]
        can_join = any(map(_is_position, on_site)) and airport not in _by_code(overrides)
        served[airport] = list(dict.fromkeys([first, *(on_site if can_join else [])]))
    for key in sorted({station.key for station in stations}):
        if len(key) == 4 and (code := airport_of_station(key)) and _by_code(overrides).get(code) != "":
            served[code] = list(dict.fromkeys([*served.get(code, []), key]))
    return served


def _is_position(key: str) -> bool:
    """A station with no id has its position as its key."""
    return "," in key


def _positions(stations: Iterable[Station], listed: StationList) -> dict[str, Position]:
    positions = {}
    for station in stations:
        if station.latitude is not None and station.longitude is not None:
            positions[station.key] = (station.latitude, station.longitude)
        elif station.key in listed.by_key:
            positions.setdefault(station.key, listed.by_key[station.key])
    return positions


def _by_code(stations: Mapping[str, str]) -> dict[str, str]:
    return {airport_code(name): station for name, station in stations.items() if airport_code(name) in airports()}


def _nearby_search(positions: Mapping[str, Position]) -> Callable[[Position], dict[str, float]]:
    """Returns a function that gives the distance to each of these that is near a position, nearest first."""
    names, coordinates = list(positions), np.array(list(positions.values())).reshape(-1, 2).T

    def search(position: Position) -> dict[str, float]:
        distances = distances_km(*position, *coordinates)
        near = [(float(distances[index]), names[index]) for index in np.flatnonzero(distances <= MOST_DISTANCE_KM)]
        return {name: distance for distance, name in sorted(near)}

    return search
