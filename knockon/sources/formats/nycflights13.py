"""The `flights` table of the R package nycflights13. A flight with no departure was cancelled."""

from knockon.sources.file_format import FileFormat
from knockon.sources.flight_files import FLIGHT_PARSER

NYCFLIGHTS13 = FileFormat(
    "nycflights13",
    code_version=1,
    parser=FLIGHT_PARSER,
    fields={
        "year": ("year",),
        "month_number": ("month",),
        "day_of_month": ("day",),
        "carrier": ("carrier",),
        "flight_number": ("flight",),
        "origin": ("origin",),
        "dest": ("dest",),
        "tail": ("tailnum",),
        "sched_dep_time": ("sched_dep_time",),
        "sched_arr_time": ("sched_arr_time",),
        "dep_time": ("dep_time",),
        "arr_time": ("arr_time",),
        "dep_delay": ("dep_delay",),
        "arr_delay": ("arr_delay",),
    },
    unused_headers="AIRTIME|DISTANCE|HOUR|MINUTE|TIMEHOUR|ROWNAMES",
)
