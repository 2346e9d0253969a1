"""Seeded weather reports for the test network, with every kind of gap."""

from random import Random

from tests.features.reference.airports import AIRPORTS, utc_minute
from tests.features.reference.arithmetic import DAY, HOUR
from tests.features.reference.network import DAYS
from tests.features.reference.weather import MEASURES, Report

# Most stations report shortly before the hour. One that reports on the hour tests which hour owns that minute.
ROUTINE_MINUTES = {"JFK": 51, "LGA": 51, "EWR": 60, "ABE": 55, "ORD": 51, "PHX": 30, "LAX": 53}
# These outages, as a first day and a number of days, last longer than gaps are filled. One crosses the month's end.
LONG_OUTAGES = {"LGA": (9, 9), "PHX": (19, 8)}

# The values lie on both sides of the limit of low visibility.
BAD_WEATHER = [
    *(({}, flags) for flags in (("thunder",), ("snow",), ("freezing", "rain"), ("rain",), ("fog",))),
    *(({"wind_speed_ms": speed, "wind_gust_ms": speed + 6}, ()) for speed in (11.5, 12, 24)),
    *(({"visibility_km": distance}, ("fog",)) for distance in (0.402, 1.609, 4.023, 4.828)),
    *(({"precipitation_mm": amount}, ("rain",)) for amount in (2.3, 2.5, 14)),
]


def make_reports(seed):
    random = Random(seed)
    return [report for airport in AIRPORTS if AIRPORTS[airport].station for report in station_reports(random, airport)]


def station_reports(random, airport):
    start = utc_minute(airport, DAYS[0], 0)
    first_day, days = LONG_OUTAGES.get(airport, (0, 0))
    long_outage = range(start + first_day * DAY, start + (first_day + days) * DAY)
    missing_until = dict.fromkeys(MEASURES, start)
    for hour in range(start, start + (len(DAYS) + 1) * DAY, HOUR):
        if random.random() < 0.1:
            # The whole station fails, or one of its instruments does.
            failed = random.choice([MEASURES, [random.choice(MEASURES)]])
            missing_until |= dict.fromkeys(failed, hour + HOUR * random.choice([1, 2, 3, 4, 5, 8, 14]))
        missing = [measure for measure in MEASURES if hour < missing_until[measure]]
        if hour in long_outage or len(missing) == len(MEASURES):
            continue
        yield make_report(random, airport, hour + ROUTINE_MINUTES[airport], True, missing)
        if random.random() < 0.15:
            minute = random.choice([minute for minute in range(1, 60) if minute != ROUTINE_MINUTES[airport]])
            yield make_report(random, airport, hour + minute, False, [*missing, "precipitation_mm"])


def make_report(random, airport, time, is_routine, missing):
    changes, flags = random.choice(BAD_WEATHER) if random.random() < 0.4 else ({}, ())
    values = {
        "temperature_c": random.randint(-50, 300) / 10,
        "humidity_pct": random.randint(20, 100),
        "wind_speed_ms": random.choice([0, 1.5, 3.1, 4.6, 7.2, 9.8]),
        "wind_gust_ms": None,
        "visibility_km": random.choice([8.047, 12.875, 16.093, 16.093]),
        "precipitation_mm": random.choice([0, 0, 0, 0.3]),
        "cloud_oktas": random.choice([0, 2, 4, 7, 8]),
    }
    values |= changes | dict.fromkeys(missing)
    values["wind_direction_deg"] = random.randrange(10, 361, 10) if values["wind_speed_ms"] else None
    values["ceiling_m"] = random.randrange(60, 6000, 30) if values["cloud_oktas"] in (7, 8) else None
    return Report(airport, time, is_routine, values, flags)
