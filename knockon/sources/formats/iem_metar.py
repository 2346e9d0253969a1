"""Observations from the Iowa Environmental Mesonet's asos.py, with all of its columns or only some."""

from knockon.sources.file_format import FileFormat
from knockon.sources.metar_files import LAYERS, METAR_PARSER

IEM_METAR = FileFormat(
    "IEM METARs",
    code_version=1,
    parser=METAR_PARSER,
    fields={
        "station": ("station",),
        "stamp": ("valid", "valid(UTC)"),
        "temperature_f": ("tmpf",),
        "dew_point_f": ("dwpf",),
        "wind_direction": ("drct",),
        "wind_knots": ("sknt",),
        "gust_knots": ("gust",),
        "rain_inches": ("p01i",),
        "visibility_miles": ("vsby",),
        **{f"cover_{layer}": (f"skyc{layer}",) for layer in LAYERS},
        **{f"base_{layer}": (f"skyl{layer}",) for layer in LAYERS},
        "present_weather": ("wxcodes",),
        "remarks": ("metar",),
    },
    unused_headers="RELH|ALTI|MSLP|FEEL|SNOWDEPTH|LAT|LON|ELEVATION|ICEACCRETION.+|PEAKWIND.+",
    null_marks=("M",),
)
