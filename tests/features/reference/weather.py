"""An airport's weather as known at the cutoff, with gaps filled from the past only."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import ceil

from tests.features.reference.airports import AIRPORTS, distance_km
from tests.features.reference.arithmetic import DAY, HOUR, clamp, first_known, known, mean

MEASURES = ("temperature_c", "humidity_pct", "wind_speed_ms", "visibility_km", "precipitation_mm", "cloud_oktas")
DETAILS = ("wind_direction_deg", "wind_gust_ms", "ceiling_m")
FLAGS = ("thunder", "rain", "snow", "freezing", "fog")
SHORT_GAP = 3 * HOUR
LONGEST_FILLED_GAP = 7 * DAY
CARRIED_FOR = 4 * HOUR
STALE_AFTER = 5 * HOUR
NEIGHBOUR_KM = 100


@dataclass(frozen=True)
class Report:
    airport: str
    time: int
    is_routine: bool
    values: dict  # This has all of the measures and details, with None for those that were not reported.
    flags: tuple


class Weather:
    """Reports by airport and clock hour. An hour goes by the minute at which it ends, and includes that minute."""

    def __init__(self, reports):
        self._hours, self._fills = defaultdict(list), {}
        for report in sorted(reports, key=lambda report: report.time):
            self._hours[report.airport, ceil(report.time / HOUR) * HOUR].append(report)

    def in_hour(self, airport, hour):
        return self._hours.get((airport, hour), [])

    def observed(self, airport, hour, measure):
        """The hour's last reported value."""
        values = (report.values[measure] for report in reversed(self.in_hour(airport, hour)))
        return next((value for value in values if value is not None), None)

    def fills(self, airport, hour):
        """The values that long gaps are given at the end of this hour."""
        if (airport, hour) not in self._fills:
            fills = {measure: long_gap_fill(self, airport, hour, measure) for measure in MEASURES}
            self._fills[airport, hour] = {measure: value for measure, value in fills.items() if value is not None}
        return self._fills[airport, hour]


def hours_back(cutoff, minutes):
    """The hour that holds the cutoff, and those before it, latest first."""
    return range(ceil(cutoff / HOUR) * HOUR, cutoff - minutes - 1, -HOUR)


def same_hour_mean(weather, airport, hour, measure):
    """The mean over the past 7 days, to three decimals. Decimal keeps a half exact, so that it rounds up."""
    values = known(weather.observed(airport, hour - days * DAY, measure) for days in range(1, 8))
    if not values:
        return None
    return float(mean(Decimal(str(value)) for value in values).quantize(Decimal("0.001"), ROUND_HALF_UP))


def long_gap_fill(weather, airport, hour, measure):
    week = hours_back(hour, LONGEST_FILLED_GAP)
    last_seen = next((past for past in week if weather.observed(airport, past, measure) is not None), None)
    if last_seen is None or hour - last_seen <= SHORT_GAP:
        return None
    neighbours = [
        other
        for other in AIRPORTS
        if weather.observed(other, hour, measure) is not None and distance_km(airport, other) <= NEIGHBOUR_KM
    ]
    if neighbours:
        return weather.observed(min(neighbours, key=lambda other: distance_km(airport, other)), hour, measure)
    if hour - last_seen <= 6 * HOUR:
        return weather.observed(airport, last_seen, measure)
    return same_hour_mean(weather, airport, hour, measure)


def current_updates(weather, airport, cutoff):
    """The reports and fills that stand at the cutoff, latest first, each as its time and its values.

    The four hours for which a value is carried run back from the latest update, not from the cutoff. So a value
    outlives them while the station is silent. While the station reports other measures, the value is dropped at the
    fourth hourly report, some minutes before its first fill is due, and is null in between.
    """
    updates = []
    for hour in hours_back(cutoff, STALE_AFTER + CARRIED_FOR):
        if weather.fills(airport, hour):
            updates.append((hour, weather.fills(airport, hour)))
        updates += [(report.time, report.values) for report in reversed(weather.in_hour(airport, hour))]
    updates = [(time, values) for time, values in updates if time <= cutoff]
    if not updates or cutoff - updates[0][0] >= STALE_AFTER:
        return []
    return [(time, values) for time, values in updates if updates[0][0] - time < CARRIED_FOR]


def last_report(weather, airport, cutoff):
    hours = hours_back(cutoff, LONGEST_FILLED_GAP + DAY)
    reports = (report for hour in hours for report in reversed(weather.in_hour(airport, hour)))
    return next(report for report in reports if report.time <= cutoff)


def weather_inputs(weather, end, airport, cutoff):
    updates = current_updates(weather, airport, cutoff)
    measures = {name: first_known(*(values.get(name) for _, values in updates)) for name in MEASURES}
    # Once nothing stands, the last report's age is null too.
    report = last_report(weather, airport, cutoff) if updates else None
    # Details and flags are never filled. They come from the last report alone, for as long as it is carried.
    is_carried = report and report.time >= updates[-1][0]
    return {
        **{f"{end}_{name}": value for name, value in measures.items()},
        **{f"{end}_{name}": report.values[name] if is_carried else None for name in DETAILS},
        **{f"is_{end}_{flag}": flag in report.flags if is_carried else None for flag in FLAGS},
        f"{end}_weather_age_min": report and cutoff - report.time,
        f"{end}_weather_severity": severity(measures),
    }


def severity(measures):
    """The mean of those of the four parts that are known."""

    def scaled(name, best, worst):
        return None if measures[name] is None else clamp((measures[name] - best) / (worst - best), 0, 1)

    return mean(
        [
            scaled("wind_speed_ms", 0, 20),
            scaled("precipitation_mm", 0, 10),
            scaled("visibility_km", 16, 0),
            scaled("humidity_pct", 0, 100),
        ]
    )
