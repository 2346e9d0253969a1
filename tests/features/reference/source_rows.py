"""The test network as rows of BTS and NOAA files. None is written as a blank."""

from tests.features.reference.airports import AIRPORTS, local_time, standard_time
from tests.support import flight, report

# Each layer's base is in hundreds of metres.
SKIES = {0: "CLR:00", 2: "FEW:02 7.62", 4: "SCT:04 9.14", 7: "FEW:02 0.30 BKN:07 {base}", 8: "OVC:08 {base}"}
WEATHER_CODES = {"thunder": "TS", "freezing": "FZ", "rain": "RA", "snow": "SN", "fog": "BR"}


def bts_row(leg):
    return flight(
        FL_DATE=leg.date.isoformat(),
        OP_UNIQUE_CARRIER=leg.carrier,
        OP_CARRIER_FL_NUM=leg.number,
        TAIL_NUM=leg.tail,
        ORIGIN=leg.origin,
        DEST=leg.dest,
        CRS_DEP_TIME=f"{local_time(leg.origin, leg.sched_dep):%H%M}",
        CRS_ELAPSED_TIME=leg.sched_block,
        DEP_DELAY=leg.dep_delay,
        TAXI_OUT=leg.taxi_out,
        ARR_DELAY=None if leg.is_diverted else leg.arr_delay,
        DIV_ARR_DELAY=leg.arr_delay if leg.is_diverted else None,
        CANCELLED=int(leg.is_cancelled),
        DIVERTED=int(leg.is_diverted),
    )


def lcd_row(observation):
    airport, values = AIRPORTS[observation.airport], observation.values
    return report(
        STATION=airport.station,
        DATE=standard_time(observation.airport, observation.time).isoformat(),
        LATITUDE=airport.latitude,
        LONGITUDE=airport.longitude,
        REPORT_TYPE="FM-15" if observation.is_routine else "FM-16",
        HourlyDryBulbTemperature=values["temperature_c"],
        HourlyRelativeHumidity=values["humidity_pct"],
        HourlyWindSpeed=values["wind_speed_ms"],
        HourlyWindGustSpeed=values["wind_gust_ms"],
        HourlyWindDirection=values["wind_direction_deg"],
        HourlyVisibility=values["visibility_km"],
        # A special report holds a running total, which is not the hour's precipitation and must be ignored.
        HourlyPrecipitation=values["precipitation_mm"] if observation.is_routine else 5,
        HourlySkyConditions=SKIES.get(values["cloud_oktas"], "").format(base=(values["ceiling_m"] or 0) / 100),
        HourlyPresentWeatherType="".join(WEATHER_CODES[flag] for flag in observation.flags),
    )
