"""BTS's zips and web-form exports as they were until 2018, with other names for the carrier, flight and tail."""

from knockon.sources.file_format import FileFormat
from knockon.sources.flight_files import FLIGHT_PARSER
from knockon.sources.formats.bts import BTS

BTS_BEFORE_2018 = FileFormat(
    "BTS before 2018",
    code_version=1,
    parser=FLIGHT_PARSER,
    fields={
        **BTS.fields,
        "carrier": ("UniqueCarrier", "Carrier"),
        "flight_number": ("FlightNum", "FL_NUM"),
        "tail": ("TailNum",),
    },
    unused_headers=f"AIRLINEID|{BTS.unused_headers}",
)
