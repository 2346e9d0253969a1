"""The Aviation Weather Center's metars.cache.csv.

Only each report's own text is decoded, because the other columns have changed their meanings over the years.
"""

from dataclasses import replace

from knockon.sources.file_format import FileFormat
from knockon.sources.metar_files import METAR_PARSER

AWC_METAR = FileFormat(
    "AWC METARs",
    code_version=1,
    parser=replace(
        METAR_PARSER,
        required={**METAR_PARSER.required, "the report's text (raw_text)": (("remarks",),)},
        telling_fields=("remarks", "report_type"),
    ),
    fields={
        "station": ("station_id",),
        "stamp": ("observation_time",),
        "remarks": ("raw_text",),
        "report_type": ("metar_type",),
    },
    unused_headers="|".join(
        (
            r"LATITUDE|LONGITUDE|ELEVATIONM|TEMPC|DEWPOINTC|WIND(DIRDEGREES|SPEEDKT|GUSTKT)|VISIBILITYSTATUTEMI",
            r"ALTIMINHG|SEALEVELPRESSUREMB|CORRECTED|AUTO(STATION)?|MAINTENANCEINDICATORON|NOSIGNAL|.+SENSOROFF",
            r"WXSTRING|(SKYCOVER|CLOUDBASEFTAGL)\d*|FLIGHTCATEGORY|THREEHRPRESSURETENDENCYMB|M(AX|IN)T(24HR)?C",
            r"PRECIPIN|PCP\d+HRIN|SNOWIN|VERTVISFT",
        )
    ),
)
