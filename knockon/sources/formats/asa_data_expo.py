"""The ASA Data Expo 2009 copy of BTS's records: one file a year, from 1987 to 2008."""

from knockon.sources.file_format import FileFormat
from knockon.sources.flight_files import FLIGHT_PARSER

ASA_DATA_EXPO = FileFormat(
    "ASA Data Expo",
    code_version=1,
    parser=FLIGHT_PARSER,
    fields={
        "year": ("Year",),
        "month_number": ("Month",),
        "day_of_month": ("DayofMonth",),
        "carrier": ("UniqueCarrier",),
        "flight_number": ("FlightNum",),
        "origin": ("Origin",),
        "dest": ("Dest",),
        "tail": ("TailNum",),
        "sched_dep_time": ("CRSDepTime",),
        "sched_arr_time": ("CRSArrTime",),
        "sched_elapsed": ("CRSElapsedTime",),
        "dep_time": ("DepTime",),
        "arr_time": ("ArrTime",),
        "dep_delay": ("DepDelay",),
        "arr_delay": ("ArrDelay",),
        "taxi_out": ("TaxiOut",),
        "taxi_in": ("TaxiIn",),
        "cancelled": ("Cancelled",),
        "cancellation_code": ("CancellationCode",),
        "diverted": ("Diverted",),
        "carrier_delay": ("CarrierDelay",),
        "weather_delay": ("WeatherDelay",),
        "nas_delay": ("NASDelay",),
        "security_delay": ("SecurityDelay",),
        "late_aircraft_delay": ("LateAircraftDelay",),
    },
    unused_headers="DAYOFWEEK|ACTUALELAPSEDTIME|AIRTIME|DISTANCE",
)
