"""Where each airport is, and its time zone."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import airportsdata
import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from knockon.months import first_day

COUNTRIES = {"US", "PR", "VI", "GU", "MP", "AS", "FM", "PW", "MH", "UM"}  # wherever BTS has had "domestic" flights
EARTH_RADIUS_KM = 6371
AIRPORTS_VERSION = airportsdata.__version__


@dataclass(frozen=True)
class Airport:
    code: str
    icao: str
    time_zone: str
    latitude: float
    longitude: float

    @property
    def position(self) -> tuple[float, float]:
        return self.latitude, self.longitude


# These are in BTS's records, but airportsdata lacks them, or has another airport under their code.
FORMER_AIRPORTS = (
    Airport("PFN", "KPFN", "America/Chicago", 30.212, -85.683),
    Airport("ISN", "KISN", "America/Chicago", 48.178, -103.642),
    Airport("PBI", "KPBI", "America/New_York", 26.683, -80.096),
    Airport("TKI", "KTKI", "America/Chicago", 33.178, -96.590),  # BTS's TKI is McKinney, and IATA's is in Alaska
)
# An airport that changes its code keeps the one that its history, and every model trained on it, has.
RENAMED = {"DJT": "PBI", "KDJT": "PBI"}


def _time_zone(entry: airportsdata.Airport) -> str:
    """airportsdata gives today's clocks. Most of Indiana kept standard time all year until 2006."""
    is_indiana_eastern = entry["subd"] == "Indiana" and entry["tz"] == "America/New_York"
    return "America/Indiana/Indianapolis" if is_indiana_eastern else entry["tz"]


@cache
def airports() -> dict[str, Airport]:
    listed = {
        code: Airport(code, entry["icao"], _time_zone(entry), entry["lat"], entry["lon"])
        for code, entry in airportsdata.load("IATA").items()
        if entry["country"] in COUNTRIES and code not in RENAMED
    }
    return listed | {airport.code: airport for airport in FORMER_AIRPORTS}


def airport_code(text: str) -> str:
    """The code that knockon has for an airport, from that code, a later one or its ICAO code."""
    return _other_codes().get(text.upper(), text.upper())


def airport_of_station(station: str) -> str | None:
    """The airport of a METAR or a TAF. IEM drops the K of an ICAO code, and what is left may be another's IATA code."""
    by_icao, name = _by_icao(), station.upper()
    return by_icao.get(name) or by_icao.get(f"K{name}") or (name if name in airports() else RENAMED.get(name))


@cache
def _by_icao() -> dict[str, str]:
    return {airport.icao: code for code, airport in airports().items() if len(airport.icao) == 4}


@cache
def _other_codes() -> dict[str, str]:
    """Most ICAO codes are a K and the IATA code, so people also write KANC for PANC."""
    return {f"K{code}": code for code in airports()} | _by_icao() | RENAMED


@cache
def airports_table() -> pa.Table:
    return pa.Table.from_pylist([asdict(airport) for airport in airports().values()])


def standard_offset_min(airport: str, month: str) -> int:
    """Minutes that the airport's standard time is ahead of UTC. LCD keeps to standard time all year."""
    middle = datetime.combine(first_day(month).replace(day=15), datetime.min.time())
    local = middle.replace(tzinfo=ZoneInfo(airports()[airport].time_zone))
    return ((local.utcoffset() or timedelta()) - (local.dst() or timedelta())) // timedelta(minutes=1)


def distances_km(
    latitude: ArrayLike, longitude: ArrayLike, latitudes: ArrayLike, longitudes: ArrayLike
) -> NDArray[np.float64]:
    here, there = np.radians(np.asarray(latitude)), np.radians(np.asarray(latitudes))
    across = np.radians(np.asarray(longitudes) - np.asarray(longitude))
    haversine = np.sin((there - here) / 2) ** 2 + np.cos(here) * np.cos(there) * np.sin(across / 2) ** 2
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine)))
