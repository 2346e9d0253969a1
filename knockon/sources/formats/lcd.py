"""NOAA's Local Climatological Data: versions 1 and 2, and orders from Climate Data Online since 2019."""

from knockon.sources.file_format import FileFormat
from knockon.sources.lcd_files import LCD_PARSER

LCD = FileFormat(
    "LCD",
    code_version=2,
    parser=LCD_PARSER,
    fields={
        "station": ("STATION",),
        "stamp": ("DATE",),
        "latitude": ("LATITUDE",),
        "longitude": ("LONGITUDE",),
        "report_type": ("REPORT_TYPE",),
        "station_pressure": ("HourlyStationPressure",),
        "altimeter": ("HourlyAltimeterSetting",),
        "sea_level_pressure": ("HourlySeaLevelPressure",),
        "temperature": ("HourlyDryBulbTemperature",),
        "humidity": ("HourlyRelativeHumidity",),
        "wind_speed": ("HourlyWindSpeed",),
        "wind_gust": ("HourlyWindGustSpeed",),
        "wind_direction": ("HourlyWindDirection",),
        "visibility": ("HourlyVisibility",),
        "precipitation": ("HourlyPrecipitation",),
        "sky": ("HourlySkyConditions",),
        "present_weather": ("HourlyPresentWeatherType",),
        "remarks": ("REM",),
    },
    unused_headers="|".join(
        (
            r"ELEVATION|NAME|SOURCE\d?|REPORTTYPE\d|SUNRISE|SUNSET|WINDEQUIPMENTCHANGEDATE|AWND|CDSD|CLDD|DSNW|HDSD|HTDD",
            "DYTS|DYHF|HOURLY(DEWPOINT|WETBULB|PRESSURE).+|(DAILY|MONTHLY|NORMALS|SHORTDURATION|BACKUP).+|.+SEASONTODATE",
            "T?STORMS|HEAVYFOG",
        )
    ),
    null_marks=("M", "*"),
)
