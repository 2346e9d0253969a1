"""Write a simulated world in the publishers' layouts and paths."""

import csv
import io
import math
import random
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from knockon.months import month_of
from knockon.simulator.network import AIRPORTS, MINUTE, Flight, World
from knockon.simulator.tafs import taf_rows
from knockon.sources.airports import airports, standard_offset_min
from knockon.sources.folder import SIMULATED_MARKER
from knockon.sources.publishers import BTS_NAMES
from knockon.sources.stations import STATION_LIST
from knockon.storage.files import atomic_write, write_text

Row = dict[str, str]
STATIONS = {airport: f"USW000{99901 + index}" for index, airport in enumerate(AIRPORTS)}  # made-up ids


def write_world(world: World, folder: Path, seed: int) -> None:
    write_text(folder / SIMULATED_MARKER, "Every flight, weather report and TAF in this folder is simulated.\n")
    for month in sorted({month_of(day) for day in world.days}):
        rows = [_bts_row(flight) for flight in world.flights if month_of(flight.day) == month]
        name = f"{BTS_NAMES['reporting']}_{month[:4]}_{int(month[5:])}"
        member = zipfile.ZipInfo(
            f"{name.replace('1987_present', '(1987_present)')}.csv"
        )  # no timestamp, so reruns match
        with atomic_write(folder / "PREZIP" / f"{name}.zip") as draft, zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(member, _csv(rows).replace("\n", ",\n"), zipfile.ZIP_DEFLATED)
    rng = random.Random(seed)
    for airport, station in STATIONS.items():
        reports = list(_lcd_rows(rng, world, airport))
        for year in sorted({row["DATE"][:4] for row in reports}):
            rows = [row for row in reports if row["DATE"].startswith(year)]
            write_text(folder / f"v2/access/{year}/LCD_{station}_{year}.csv", _csv(rows))
    groups = [row for airport in AIRPORTS for row in taf_rows(rng, world, airport)]
    write_text(folder / "taf" / "tafs.csv", _csv(groups))
    places = {station: airports()[airport] for airport, station in STATIONS.items()}
    lines = [
        f"{station} {at.latitude:8.4f} {at.longitude:9.4f}    0.0    {at.code}\n" for station, at in places.items()
    ]
    write_text(folder / "v2/doc" / STATION_LIST, "".join(lines))


def _csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _bts_row(flight: Flight) -> Row:
    def clock(airport: str, minutes_after: int | None) -> str:
        if minutes_after is None:
            return ""
        local = (flight.sched_dep + minutes_after * MINUTE).astimezone(ZoneInfo(airports()[airport].time_zone))
        return local.strftime("%H%M")

    def number(value: int | None) -> str:
        return "" if value is None else f"{value:d}.00"

    arrival = None if flight.arr_delay is None else flight.block_min + flight.arr_delay
    arr_delay = None if flight.is_diverted else flight.arr_delay
    causes: list[int | None] = [None] * 3
    if arr_delay is not None and arr_delay >= 15:
        inherited = min(arr_delay, flight.inherited_min)
        weather = min(arr_delay - inherited, flight.weather_min)
        causes = [arr_delay - inherited - weather, weather, inherited]
    return {
        "Year": str(flight.day.year),
        "Month": str(flight.day.month),
        "DayofMonth": str(flight.day.day),
        "FlightDate": str(flight.day),
        "Reporting_Airline": flight.carrier,
        "Tail_Number": flight.tail,
        "Flight_Number_Reporting_Airline": str(flight.number),
        "Origin": flight.origin,
        "Dest": flight.dest,
        "CRSDepTime": clock(flight.origin, 0),
        "DepTime": clock(flight.origin, flight.dep_delay).replace("0000", "2400"),
        "DepDelay": number(flight.dep_delay),
        "CRSArrTime": clock(flight.dest, flight.block_min),
        "ArrTime": clock(flight.dest, arrival).replace("0000", "2400"),
        "ArrDelay": number(arr_delay),
        "Cancelled": number(bool(flight.cancellation_code)),
        "CancellationCode": flight.cancellation_code,
        "Diverted": number(flight.is_diverted),
        "CRSElapsedTime": number(flight.block_min),
        **dict(zip(("CarrierDelay", "WeatherDelay", "LateAircraftDelay"), map(number, causes), strict=True)),
        "DivArrDelay": number(flight.arr_delay if flight.is_diverted else None),
    }


def _lcd_rows(rng: random.Random, world: World, code: str) -> Iterator[Row]:
    airport, hours = airports()[code], 24 * (len(world.days) + 2)
    start = datetime.combine(world.days[0] - timedelta(days=1), time(0, 51), UTC)
    outage = rng.randrange(hours)
    for hour in range(hours):
        if outage <= hour < outage + 7 or rng.random() < 0.01:
            continue
        moment = start + timedelta(hours=hour)
        local = moment + standard_offset_min(code, month_of(moment)) * MINUTE
        # The sky darkens an hour before the storm holds departures.
        storm = max(world.storm_strength(code, moment), 0.5 * world.storm_strength(code, moment + 60 * MINUTE))
        temperature = 48 - airport.latitude + 5 * math.cos((local.hour - 15) / 12 * math.pi) + rng.gauss(0, 1)
        yield {
            "STATION": STATIONS[code],
            "DATE": f"{local:%Y-%m-%dT%H:%M:%S}",
            "LATITUDE": f"{airport.latitude:.4f}",
            "LONGITUDE": f"{airport.longitude:.4f}",
            "NAME": f"SIMULATED {code}",
            "REPORT_TYPE": "FM-15",
            "HourlyDryBulbTemperature": f"{temperature:.1f}",
            "HourlyPrecipitation": f"{10 * storm**2:.1f}",
            "HourlyPresentWeatherType": "TS +RA:02 |TS RA |RA" if storm > 0.5 else "-RA:02 |RA |RA" if storm else "",
            "HourlyRelativeHumidity": f"{rng.uniform(45, 65) + 35 * storm:.0f}",
            "HourlySkyConditions": f"OVC:08 {10 - 9 * storm:.2f}" if storm else rng.choice(["CLR:00", "FEW:02 76.2"]),
            "HourlyStationPressure": f"{1012 - 15 * storm + rng.gauss(0, 2):.1f}",
            "HourlyVisibility": f"{16.093 * (1 - storm):.3f}",
            "HourlyWindDirection": str(rng.randrange(10, 361, 10)),
            "HourlyWindSpeed": f"{abs(rng.gauss(4, 2)) + 12 * storm:.1f}",
            "REM": f"METAR {airport.icao} {moment:%d%H%M}Z",
        }
