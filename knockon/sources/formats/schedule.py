"""knockon's own small layout for today's flights. A blank time in it is not yet known, and is no cancellation."""

from dataclasses import replace

from knockon.sources.file_format import FileFormat, ParsedFile, TextRows
from knockon.sources.flight_files import FLIGHT_PARSER, parse_flights

HEADERS = (
    "flight_date",
    "carrier",
    "flight_number",
    "origin",
    "dest",
    "tail",
    "sched_dep_time",
    "sched_arr_time",
    "dep_time",
    "arr_time",
    "cancelled",
    "taxi_out",
)
ESTIMATES = {
    "est_dep_time": ("est_dep_time", "estimated_dep_time", "estimated_departure", "est_dep", "estimated_out", "etd"),
    "est_arr_time": ("est_arr_time", "estimated_arr_time", "estimated_arrival", "est_arr", "estimated_in", "eta"),
}


def parse(text: TextRows) -> ParsedFile:
    return parse_flights(text, is_snapshot=True)


SCHEDULE = FileFormat(
    "schedule",
    code_version=2,
    parser=replace(FLIGHT_PARSER, parse=parse),
    fields={name: (name,) for name in HEADERS} | ESTIMATES,
)
