"""See __main__.py."""

HORIZON_MIN = 60
WEATHER_LIFE_MIN = 180
REPORT = {
    "HourlyDryBulbTemperature": "temperature_c",
    "HourlyWindSpeed": "wind_speed_ms",
    "HourlyVisibility": "visibility_km",
    "HourlyPrecipitation": "precipitation_mm",
}
FIELDS = {
    "FlightDate": "flight_date",
    "Reporting_Airline": "carrier",
    "Flight_Number_Reporting_Airline": "flight_number",
    "Origin": "origin",
    "Dest": "dest",
    "Tail_Number": "tail",
    "CRSDepTime": "clock",
    "CRSElapsedTime": "block",
    "DepDelay": "dep_delay_min",
    "ArrDelay": "arr_delay",
    "DivArrDelay": "diverted_delay",
    "Cancelled": "cancelled",
}
KEY = ["flight_date", "carrier", "flight_number", "origin", "dest"]
FACTS = ["sched_dep_utc", "dep_delay_min", "prev_arr_delay_min", "sched_turn_min"]
STATUS = ["peak_capacity", "density", "delay_past_hour_min"]
COLUMNS = [*KEY, *FACTS, *STATUS, *REPORT.values()]
