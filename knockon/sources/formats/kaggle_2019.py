"""Kaggle's "Flight Delay and Cancellation Dataset (2019-2023)". Its AIRLINE is a name, and its files may be samples."""

from knockon.sources.file_format import FileFormat
from knockon.sources.flight_files import FLIGHT_PARSER

KAGGLE_2019 = FileFormat(
    "Kaggle 2019-2023",
    code_version=1,
    parser=FLIGHT_PARSER,
    fields={
        "flight_date": ("FL_DATE",),
        "carrier": ("AIRLINE_CODE",),
        "flight_number": ("FL_NUMBER",),
        "origin": ("ORIGIN",),
        "dest": ("DEST",),
        "origin_city": ("ORIGIN_CITY",),
        "dest_city": ("DEST_CITY",),
        "sched_dep_time": ("CRS_DEP_TIME",),
        "sched_arr_time": ("CRS_ARR_TIME",),
        "sched_elapsed": ("CRS_ELAPSED_TIME",),
        "dep_time": ("DEP_TIME",),
        "arr_time": ("ARR_TIME",),
        "dep_delay": ("DEP_DELAY",),
        "arr_delay": ("ARR_DELAY",),
        "taxi_out": ("TAXI_OUT",),
        "taxi_in": ("TAXI_IN",),
        "cancelled": ("CANCELLED",),
        "cancellation_code": ("CANCELLATION_CODE",),
        "diverted": ("DIVERTED",),
        "carrier_delay": ("DELAY_DUE_CARRIER",),
        "weather_delay": ("DELAY_DUE_WEATHER",),
        "nas_delay": ("DELAY_DUE_NAS",),
        "security_delay": ("DELAY_DUE_SECURITY",),
        "late_aircraft_delay": ("DELAY_DUE_LATE_AIRCRAFT",),
    },
    unused_headers="AIRLINE(DOT)?|DOTCODE|WHEELS(OFF|ON)|ELAPSEDTIME|AIRTIME|DISTANCE",
)
