"""What airlines and airports are called."""

from dataclasses import asdict
from functools import cache

import airportsdata
import pyarrow as pa

from knockon.sources.airports import airports

# The carriers that have reported to BTS. A code that passed to another airline has the year from which each had it.
CARRIER_NAMES: dict[str, str | dict[int, str]] = {
    "3M": "Silver Airways",
    "9E": {0: "Pinnacle Airlines", 2013: "Endeavor Air"},
    "9K": "Cape Air",
    "AA": "American Airlines",
    "AQ": "Aloha Airlines",
    "AS": "Alaska Airlines",
    "AX": "Trans States Airlines",
    "B6": "JetBlue Airways",
    "C5": "CommuteAir",
    "CO": "Continental Airlines",
    "CP": "Compass Airlines",
    "DH": {0: "Atlantic Coast Airlines", 2005: "Independence Air"},
    "DL": "Delta Air Lines",
    "EA": "Eastern Air Lines",
    "EM": "Empire Airlines",
    "EV": {0: "Atlantic Southeast Airlines", 2012: "ExpressJet Airlines"},
    "F9": "Frontier Airlines",
    "FL": "AirTran Airways",
    "G4": "Allegiant Air",
    "G7": "GoJet Airlines",
    "HA": "Hawaiian Airlines",
    "HP": "America West Airlines",
    "KH": "Aloha Airlines",
    "KS": "PenAir",
    "ML": "Midway Airlines",
    "MQ": {0: "American Eagle Airlines", 2014: "Envoy Air"},
    "MX": "Breeze Airways",
    "NK": "Spirit Airlines",
    "NW": "Northwest Airlines",
    "OH": {0: "Comair", 2013: "PSA Airlines"},
    "OO": "SkyWest Airlines",
    "PA": "Pan American World Airways",
    "PI": "Piedmont Aviation",
    "PS": "Pacific Southwest Airlines",
    "PT": "Piedmont Airlines",
    "QX": "Horizon Air",
    "RU": "ExpressJet Airlines",
    "SY": "Sun Country Airlines",
    "TW": "Trans World Airlines",
    "TZ": "ATA Airlines",
    "UA": "United Airlines",
    "US": {0: "USAir", 1997: "US Airways"},
    "VX": "Virgin America",
    "WN": "Southwest Airlines",
    "XE": {0: "ExpressJet Airlines", 2016: "JSX"},
    "XP": "Avelo Airlines",
    "YV": "Mesa Airlines",
    "YX": {0: "Midwest Airlines", 2011: "Republic Airways"},
    "ZW": "Air Wisconsin",
}
# For the former airports of airports.py.
FORMER_NAMES = {
    "PFN": ("Panama City-Bay County International Airport", "Panama City", "Florida"),
    "ISN": ("Sloulin Field International Airport", "Williston", "North Dakota"),
    "PBI": ("Palm Beach International Airport", "West Palm Beach", "Florida"),
    "TKI": ("McKinney National Airport", "McKinney", "Texas"),
}


@cache
def carrier_names() -> pa.Table:
    by_year = {code: {0: names} if isinstance(names, str) else names for code, names in CARRIER_NAMES.items()}
    return pa.Table.from_pylist(
        [{"carrier": code, "from_year": year, "name": name} for code in by_year for year, name in by_year[code].items()]
    )


@cache
def named_airports() -> pa.Table:
    listed = airportsdata.load("IATA")
    rows = []
    for code, airport in airports().items():
        name, city, state = FORMER_NAMES.get(code) or (listed[code]["name"], listed[code]["city"], listed[code]["subd"])
        rows.append(asdict(airport) | {"name": name, "city": city or None, "state": state or None})
    return pa.Table.from_pylist(rows)
