"""Orders from Climate Data Online until 2019. The misspelt headers are NOAA's, and temperature comes in both units."""

from knockon.sources.file_format import FileFormat
from knockon.sources.formats.lcd import LCD

LCD_OLDER_ORDER = FileFormat(
    "older LCD order",
    code_version=1,
    parser=LCD.parser,
    fields={
        **LCD.fields,
        "report_type": ("REPORTTPYE",),
        "temperature_c": ("HOURLYDRYBULBTEMPC",),
        "temperature_f": ("HOURLYDRYBULBTEMPF",),
        "precipitation": ("HOURLYPrecip",),
        "present_weather": ("HOURLYPRSENTWEATHERTYPE",),
    },
    unused_headers=f"STATIONNAME|PEAKWINDDIRECTION|{LCD.unused_headers}",
    null_marks=LCD.null_marks,
)
