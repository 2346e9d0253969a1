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


def parse(text: TextRows) -> ParsedFile:
    return parse_flights(text, is_snapshot=True)


SCHEDULE = FileFormat(
    "schedule", code_version=1, parser=replace(FLIGHT_PARSER, parse=parse), fields={name: (name,) for name in HEADERS}
)
