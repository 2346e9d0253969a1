"""What a station's reports tell about it: which one it is, its units, and whether it is safe to read."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from knockon.errors import UserError
from knockon.sources.airports import airport_code, airports
from knockon.sources.containers import SourceFile
from knockon.sources.stamps import Minutes
from knockon.sources.stations import Station, station_key

Floats = NDArray[np.float64]

# A file's name gives its airport only if it has nothing but a code, numbers and these words.
NEUTRAL_WORDS = re.compile(r"\d*|V\d|LCD|NOAA|WEATHER|WX|HOURLY|AIRPORT|STATION|DATA|BULK|ORDER|COLUMNS|EXPORT|COPY")
# These are, or may become, the codes of airports, but in a name they more likely mean what they say.
ORDINARY_WORDS = re.compile(
    "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC|MON|TUE|WED|THU|FRI|SAT|SUN|DAY|NEW|OLD|ALL|ANY|RAW|TMP|BAK|OUT|"
    "LOG|SET|SUM|AVG|MAX|MIN|MET|OBS|REP|USA|UTC|EST|CST|MST|PST|ONE|TWO|SIX|TEN|END|TOP|BIG|FIX|RUN|AIR|SKY|HOT|WET|"
    "DRY|ICE|FOG|LOW|BAD|RED|MID|PRE|ALT|DEV|SRC|CSV|TXT|ZIP|APP|DOC|FIN|REV|VER|OFF|TRY"
)


@dataclass(frozen=True)
class StationRows:
    """One station's reports in one file, in the file's own units."""

    file: SourceFile
    id: str  # empty if the file has none
    times: Minutes
    latitudes: Floats
    longitudes: Floats
    is_hectopascals: Floats
    temperatures: Floats
    visibilities: Floats
    remarks: list[str]  # a sample

    @property
    def icao(self) -> str:
        codes = re.findall(r"(?:METAR|SPECI) (?:COR )?([A-Z0-9]{4}) ", "\n".join(self.remarks))
        return str(Counter(codes).most_common(1)[0][0]) if codes else ""

    def routine_minute(self) -> int:
        """The commonest minute past the hour, the later one if two tie: routine reports end the hour."""
        return 59 - int(np.bincount(self.times.astype(np.int64) % 60, minlength=60)[::-1].argmax())

    def is_metric(self) -> bool:
        """No column names the units, but pressure tells them.

        Without pressure there are three other signs: only metric temperatures have tenths, visibility is reported up to
        10 miles or 16 km, and version 2's bulk files are metric.
        """
        at_ten_miles = np.sum(self.visibilities == 10)
        at_sixteen_km = np.sum((self.visibilities >= 16) & (self.visibilities <= 16.15))
        if np.isnan(self.is_hectopascals).all():
            has_tenths = np.any(self.temperatures % 1 > 0)
            if has_tenths or at_sixteen_km > at_ten_miles or f"LCD_{self.id}_" in self.file.name:
                return True
            if at_ten_miles:
                return False
            raise self._error("the units cannot be told: it lacks the column HourlyStationPressure or its values")
        share = np.nanmean(self.is_hectopascals)
        if 0.02 <= share <= 0.98:
            raise self._error("pressure is partly in inches and partly in hPa: split the file by units")
        if share > 0.5 and not at_sixteen_km and at_ten_miles > 24 and self.icao.startswith("K"):
            raise self._error("pressure is in hPa but HourlyVisibility is in miles: the units are mixed")
        if share < 0.5 and at_sixteen_km > at_ten_miles:
            raise self._error("pressure is in inches but HourlyVisibility is in km: the units are mixed")
        return bool(share > 0.5)

    def identify(self) -> Station:
        """Without a STATION column or a position, the reports or the file's name must tell which it is."""
        if len(self.times) > 1 and np.all(self.times == self.times.astype("datetime64[D]")):
            raise self._error("DATE has lost its times of day: export the file again")
        if re.fullmatch(r"\d[.,]?\d*E\+?\d+", self.id):
            raise self._error("a spreadsheet rounded the STATION id: export the file again")
        words = [] if self.id else _words_in_name(self.file)
        station_id = self.id or next((word for word in words if re.fullmatch(r"\w{3}\d{8}", word)), "")
        position = _median(self.latitudes), _median(self.longitudes)
        if None in position:
            code = airport_code(self.icao) if airport_code(self.icao) in airports() else _airport_named_by(words)
            position = airports()[code].position if code else (None, None)
        if not station_id and None in position:
            raise UserError(
                f"{self.file.name} lacks the column STATION, and its name is not just an airport's code: "
                "add the column, or name the file after its airport, as in KJFK.csv or JFK_2023.csv"
            )
        days = self.times.astype("datetime64[D]")
        months = np.unique(days[np.append(True, days[1:] != days[:-1])].astype("datetime64[M]")).astype(str).tolist()
        return Station(station_key(station_id) or "{:.2f},{:.2f}".format(*position), months, *position)

    def _error(self, problem: str) -> UserError:
        return UserError(f"{self.file.name}{f', station {self.id}' if self.id else ''}: {problem}")


def _median(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else None


def _words_in_name(file: SourceFile) -> list[str]:
    name = re.sub(r"(\.(CSV|TSV|TXT|GZ|BZ2|XZ|PARQUET|XLSX))+$", "", PurePosixPath(file.name.upper()).name)
    return re.split(r"[\W_]+", name)


def _airport_named_by(words: list[str]) -> str | None:
    telling = [word for word in words if not NEUTRAL_WORDS.fullmatch(word)]
    if len(telling) != 1 or ORDINARY_WORDS.fullmatch(telling[0]):
        return None
    code = airport_code(telling[0])
    return code if code in airports() else None
