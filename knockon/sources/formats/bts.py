"""BTS on-time records since 2018: the monthly zips of either table, and the web form's exports.

The fields' headers are declared with `rejected_flights`, in schema/flights.py, which has a column for each.
"""

from knockon.schema.flights import SOURCE_FIELDS
from knockon.sources.file_format import FileFormat
from knockon.sources.flight_files import FLIGHT_PARSER

UNUSED_HEADERS = "|".join(
    (
        "QUARTER|DAYOFWEEK|FLIGHTS|DISTANCE(GROUP)?|WHEELS(OFF|ON)|AIRTIME|ACTUALELAPSEDTIME",
        "(ORIGIN|DEST)(AIRPORT(SEQ)?ID|CITYMARKETID|STATE(FIPS|NAME|NM)|WAC)",
        "(DEP|ARR)(DEL15|TIMEBLK|DELAYGROUP)|(DEPARTURE|ARRIVAL)DELAYGROUPS",
        r"DIV(AIRPORTLANDINGS|REACHEDDEST|ACTUALELAPSEDTIME|DISTANCE|\d.+)",
        "DOTID.+AIRLINE|OPCARRIERAIRLINEID|.*MARKETINGAIRLINE.*|MKT.*CARRIER.*|.*CODESHARE.*|SCHOP.+",
    )
)

BTS = FileFormat("BTS", code_version=2, parser=FLIGHT_PARSER, fields=SOURCE_FIELDS, unused_headers=UNUSED_HEADERS)
