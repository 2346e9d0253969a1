"""The airports of the test network."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import acos, cos, radians, sin
from zoneinfo import ZoneInfo

EARTH_RADIUS_KM = 6371


@dataclass(frozen=True)
class Airport:
    latitude: float
    longitude: float
    time_zone: str
    standard_offset_hours: int
    station: str | None


AIRPORTS = {
    # These three are each other's weather neighbours.
    "JFK": Airport(40.639928, -73.778692, "America/New_York", -5, "USW00094789"),
    "LGA": Airport(40.777242, -73.872606, "America/New_York", -5, "USW00014732"),
    "EWR": Airport(40.692481, -74.168688, "America/New_York", -5, "USW00014734"),
    # At 107 km from EWR, this one is just too far to be a neighbour.
    "ABE": Airport(40.652363, -75.440406, "America/New_York", -5, "USW00014737"),
    "ORD": Airport(41.97694, -87.90815, "America/Chicago", -6, "USW00094846"),
    "ASE": Airport(39.221878, -106.868233, "America/Denver", -7, None),
    "PHX": Airport(33.434278, -112.011583, "America/Phoenix", -7, "USW00023183"),
    "LAX": Airport(33.942496, -118.408049, "America/Los_Angeles", -8, "USW00023174"),
}


def distance_km(origin, dest):
    a, b = AIRPORTS[origin], AIRPORTS[dest]
    north_a, north_b, east = radians(a.latitude), radians(b.latitude), radians(b.longitude - a.longitude)
    return EARTH_RADIUS_KM * acos(sin(north_a) * sin(north_b) + cos(north_a) * cos(north_b) * cos(east))


def local_time(airport, minute):
    return datetime.fromtimestamp(minute * 60, ZoneInfo(AIRPORTS[airport].time_zone))


def standard_time(airport, minute):
    """Weather stations keep to standard time all year."""
    utc = datetime.fromtimestamp(minute * 60, UTC).replace(tzinfo=None)
    return utc + timedelta(hours=AIRPORTS[airport].standard_offset_hours)


def utc_minute(airport, day, minutes_after_midnight):
    midnight = datetime(day.year, day.month, day.day, tzinfo=ZoneInfo(AIRPORTS[airport].time_zone))
    return int((midnight + timedelta(minutes=minutes_after_midnight)).timestamp()) // 60
