"""Which headers mean which field, and which fields a file must have."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from knockon.assets.schema.flights import SOURCE_FIELDS
from knockon.errors import UserError


@lru_cache(4096)
def _plain(header: str) -> str:
    return re.sub("[^A-Z0-9]", "", header.upper())


@dataclass(frozen=True)
class Layout:
    kind: str
    fields: Mapping[str, tuple[str, ...]]
    # What a file must say, and the sets of fields that can each say it.
    needs: Mapping[str, tuple[tuple[str, ...], ...]]
    may_repeat: tuple[str, ...] = ()

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        return {field: [_plain(name) for name in names] for field, names in self.fields.items()}

    def positions(self, header: list[str]) -> dict[str, list[int]]:
        """For each field that the header has, where its best-ranked name stands."""
        places: dict[str, list[int]] = {}
        for index, name in enumerate(header):
            places.setdefault(_plain(name), []).append(index)
        return {
            field: found[0]
            for field, names in self._headers.items()
            if (found := [places[name] for name in names if name in places])
        }

    def require(self, header: list[str], file: str) -> None:
        found = self.positions(header)
        missing = [need for need, ways in self.needs.items() if not any(set(way) <= found.keys() for way in ways)]
        if missing:
            raise UserError(f"{file} lacks a column for {', and for '.join(missing)}")
        for field, places in found.items():
            if len(places) > 1 and field not in self.may_repeat:
                raise UserError(f"{file} has the column {header[places[0]]} twice: remove one")


BTS = Layout(
    "flights",
    SOURCE_FIELDS,
    {
        "the date (FL_DATE or FlightDate)": (("flight_date",), ("year", "month_number", "day_of_month")),
        "the operating carrier (OP_UNIQUE_CARRIER, Reporting_Airline or carrier)": (("carrier",),),
        "the flight number (OP_CARRIER_FL_NUM, Flight_Number_Reporting_Airline or flight_number)": (
            ("flight_number",),
        ),
        "the origin's code (ORIGIN)": (("origin",),),
        "the destination's code (DEST)": (("dest",),),
        "the scheduled departure (CRS_DEP_TIME)": (("sched_dep_time",),),
        "the scheduled arrival (CRS_ARR_TIME or CRS_ELAPSED_TIME)": (("sched_arr_time",), ("sched_elapsed",)),
        "the signed delay (DEP_DELAY or DEP_TIME; DEP_DELAY_NEW is clipped at zero)": (("dep_delay",), ("dep_time",)),
    },
)
# A schedule for a live forecast may have no actual times yet.
SCHEDULE = replace(BTS, needs={need: ways for need, ways in BTS.needs.items() if ("dep_time",) not in ways})

LCD_MEASURES = {
    "temperature": ("HourlyDryBulbTemperature",),
    "humidity": ("HourlyRelativeHumidity",),
    "wind_speed": ("HourlyWindSpeed",),
    "wind_gust": ("HourlyWindGustSpeed",),
    "wind_direction": ("HourlyWindDirection",),
    "visibility": ("HourlyVisibility",),
    "precipitation": ("HourlyPrecipitation",),
    "sky": ("HourlySkyConditions",),
    "present_weather": ("HourlyPresentWeatherType",),
}

LCD = Layout(
    "weather",
    {
        "station": ("STATION",),
        "stamp": ("DATE",),
        "latitude": ("LATITUDE",),
        "longitude": ("LONGITUDE",),
        "report_type": ("REPORT_TYPE",),
        "station_pressure": ("HourlyStationPressure",),
        "altimeter": ("HourlyAltimeterSetting",),
        "sea_level_pressure": ("HourlySeaLevelPressure",),
        "remarks": ("REM",),
        **LCD_MEASURES,
    },
    {
        "the report's time (DATE)": (("stamp",),),
        "hourly weather (such as HourlyDryBulbTemperature)": tuple((field,) for field in LCD_MEASURES),
    },
    may_repeat=("report_type",),  # Climate Data Online orders hold it twice
)
