"""A seeded network of flights in which rare events are common, so that a sample of rows meets all of them."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from random import Random

from tests.features.reference.airports import distance_km, local_time, utc_minute
from tests.features.reference.arithmetic import HOUR
from tests.features.reference.flights import Flight

# These days are longer than the longest window, and hold a month's end and the end of daylight saving time.
DAYS = [date(2024, 10, 8) + timedelta(days) for days in range(29)]
MONTHS = ["2024-10", "2024-11"]

# Each line is one aircraft's daily round: its carrier, its tail, its first local departure hour and its stops.
LINES = [
    ("AA", "N101AA", 6, "JFK ORD JFK ORD JFK"),
    ("AA", "N102AA", 7, "JFK ORD LGA ORD JFK"),
    ("AA", "N103AA", 6, "ORD JFK ABE JFK ABE JFK ORD"),
    ("AA", "N104AA", 17, "JFK LAX JFK"),
    ("AA", "N105AA", 8, "LAX PHX ASE PHX LAX PHX LAX"),
    ("AA", "501", 5, "ORD LGA ORD JFK ORD"),
    ("UA", "501", 6, "EWR ORD JFK ORD EWR"),
    ("UA", "N202UA", 7, "ORD ASE ORD EWR ORD"),
    ("UA", "N203UA", 14, "JFK ORD PHX LAX ORD JFK"),
    ("UA", "N204UA", 9, "LGA ABE EWR ABE JFK ORD LGA"),
    ("UA", "N205UA", 19, "LAX PHX LAX PHX LAX"),
]

# Extra flights bring these airports to either side of each size class's limit. The peaks that the early ones set
# leave the 21-day window before the network ends.
BUSY_DAYS = [
    ("ORD", date(2024, 10, 10), 200),
    ("JFK", date(2024, 10, 11), 199),
    ("LGA", date(2024, 10, 12), 50),
    ("PHX", date(2024, 10, 31), 49),
    ("ASE", date(2024, 10, 20), 10),
    ("EWR", date(2024, 11, 1), 9),
]


def make_flights(seed):
    random = Random(seed)
    flights = [flight for place, line in enumerate(LINES, 1) for flight in fly_line(random, 100 * place, *line)]
    for airport, day, departures in BUSY_DAYS:
        scheduled = sum(flight.origin == airport and flight.date == day for flight in flights)
        for number in range(1, departures - scheduled + 1):
            sched_dep = utc_minute(airport, day, random.randrange(6 * HOUR, 23 * HOUR))
            dest = random.choice([other for other in ("JFK", "ORD", "LAX") if other != airport])
            plan = Flight("OO", number, airport, dest, sched_dep, block_time(random, airport, dest))
            flights.append(with_outcome(random, plan, aircraft_in_at=None))
    return flights


def block_time(random, origin, dest):
    return round(35 + distance_km(origin, dest) / 14) + random.randrange(15)


def daily_plan(random, number, stops):
    """Each leg's number, ends, minutes after the first departure and block time. Some legs keep the last number."""
    start = 0
    for origin, dest in pairwise(stops):
        block = block_time(random, origin, dest)
        yield number, origin, dest, start, block
        start += block + random.choice([20, 28, 35, 40, 45, 50, 60, 90])
        # Half of the departures are on a multiple of five minutes, as their cutoffs then are.
        start -= random.choice([0, start % 5])
        is_through = random.random() < 0.3 and stops.count(dest) == 1
        if not is_through:
            number += 1


def fly_line(random, first_number, carrier, tail, first_hour, stops):
    stops = stops.split()
    plan = list(daily_plan(random, first_number, stops))
    fleet = [line[1] for line in LINES if line[0] == carrier]
    # Each aircraft rests twice, for long enough that some or all of its earlier legs are over three days old.
    rests = [(random.randrange(2, 12), 2), (random.randrange(15, 25), random.choice([2, 3, 4]))]
    idle_days = {day for first, length in rests for day in DAYS[first : first + length]}
    aircraft_in_at = None
    for day in DAYS:
        if day in idle_days:
            continue
        for number, origin, dest, start, block in plan:
            sched_dep = utc_minute(stops[0], day, first_hour * HOUR) + start
            if is_ambiguous(origin, sched_dep):
                continue
            # A missing tail, or another line's tail, breaks a rotation.
            reported_tail = random.choices([tail, None, random.choice(fleet)], [94, 3, 3])[0]
            planned = Flight(carrier, number, origin, dest, sched_dep, block, reported_tail)
            flight = with_outcome(random, planned, aircraft_in_at)
            aircraft_in_at = flight.on_block
            yield flight


def is_ambiguous(airport, minute):
    """A source file cannot say which of the two hours is meant when the clocks go back."""
    local = local_time(airport, minute)
    return local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset()


def with_outcome(random, plan, aircraft_in_at):
    low, high = random.choices([(-25, -10), (-9, 5), (6, 30), (31, 120), (170, 420)], [5, 50, 28, 13, 4])[0]
    dep_delay = random.randint(low, high)
    # A few flights leave before their inbound is in, as they seem to after a swap.
    if aircraft_in_at is not None and random.random() < 0.85:
        dep_delay = max(dep_delay, aircraft_in_at + random.randint(5, 45) - plan.sched_dep)
    taxi_out = random.choices([random.randint(8, 25), random.randint(26, 70), None], [80, 15, 5])[0]
    lost = random.choices([random.randint(-15, 15), random.randint(-60, 90), random.randint(150, 260)], [80, 18, 2])[0]
    # However much time a flight makes up, it is in the air for some minutes.
    lost = max(lost, (taxi_out or 0) + 10 - plan.sched_block)
    outcomes = [
        (86, {"dep_delay": dep_delay, "taxi_out": taxi_out, "arr_delay": dep_delay + lost}),
        (4, {"is_cancelled": True}),
        (2, {"is_cancelled": True, "tail": None}),
        (3, {"is_cancelled": True, "dep_delay": dep_delay}),
        (3, {"is_diverted": True, "dep_delay": dep_delay, "taxi_out": taxi_out}),
        (2, {"is_diverted": True, "dep_delay": dep_delay, "arr_delay": dep_delay + random.randint(100, 400)}),
    ]
    weights, changes = zip(*outcomes, strict=True)
    return replace(plan, **random.choices(changes, weights)[0])
