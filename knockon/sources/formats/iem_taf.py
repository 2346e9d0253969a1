"""TAFs from the Iowa Environmental Mesonet's taf.py, with a row for each group."""

from knockon.sources.file_format import FileFormat
from knockon.sources.taf_tables import TAF_TABLE_PARSER

IEM_TAF = FileFormat(
    "IEM TAFs",
    code_version=1,
    parser=TAF_TABLE_PARSER,
    fields={
        "station": ("station",),
        "stamp": ("valid",),
        "start": ("fx_valid",),
        "end": ("fx_valid_end",),
        "kind": ("ftype",),
        "text": ("raw",),
        "wind_knots": ("sknt",),
        "wind_direction": ("drct",),
        "gust_knots": ("gust",),
        "visibility_miles": ("visibility",),
        "present_weather": ("presentwx",),
        "covers": ("skyc",),
        "bases": ("skyl",),
        "product": ("product_id",),
        "is_amendment": ("is_amendment",),
    },
    unused_headers="ISTEMPO|WS(LEVEL|DRCT|SKNT)",
)
