"""Aircraft fly fixed daily routes from their hubs. Delay comes from slow turns, storms and the leg before."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from knockon.sources.airports import airports, distances_km

HUBS = {"Z1": "ORD", "Z2": "ATL", "Z3": "DEN"}  # made-up carriers at real airports
AIRPORTS = ("ORD", "ATL", "DEN", "JFK", "LGA", "BOS", "MIA", "DFW", "PHX", "SEA", "LAX", "MSP")
TURN_MIN = 30
MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Storm:
    airport: str
    start: datetime
    end: datetime
    strength: float  # the share of the airport's capacity that it takes


@dataclass
class Flight:
    day: date
    carrier: str
    number: int
    tail: str
    origin: str
    dest: str
    sched_dep: datetime
    block_min: int
    dep_delay: int | None = None
    arr_delay: int | None = None
    inherited_min: int = 0
    weather_min: int = 0
    cancellation_code: str = ""
    is_diverted: bool = False


@dataclass(frozen=True)
class World:
    days: list[date]
    flights: list[Flight]
    storms: list[Storm]

    def storm_strength(self, airport: str, moment: datetime) -> float:
        return max((s.strength for s in self.storms if s.airport == airport and s.start <= moment < s.end), default=0)


def simulate(
    first_day: date, last_day: date, aircraft_per_carrier: int, seed: int, more_storms: Sequence[Storm] = ()
) -> World:
    rng = random.Random(seed)
    days = [first_day + timedelta(days=count) for count in range((last_day - first_day).days + 1)]
    flights = [
        flight
        for carrier in HUBS
        for aircraft in range(aircraft_per_carrier)
        for flight in _schedule(rng, carrier, aircraft, days)
    ]
    world = World(days, sorted(flights, key=lambda flight: flight.sched_dep), [*_storms(rng, days), *more_storms])
    _fly(rng, world)
    return world


def _block_min(origin: str, dest: str) -> int:
    here, there = airports()[origin], airports()[dest]
    return 5 * round(
        (40 + distances_km(here.latitude, here.longitude, there.latitude, there.longitude).item() / 13) / 5
    )


def _schedule(rng: random.Random, carrier: str, aircraft: int, days: list[date]) -> list[Flight]:
    """The aircraft flies out from its hub and back for as long as its day lasts, which can be past midnight."""
    hub, legs = HUBS[carrier], []
    clock = first = rng.randrange(330, 480, 5)
    for _ in range(20):
        spoke = rng.choice([code for code in AIRPORTS if code != hub])
        block, turns = _block_min(hub, spoke), [rng.randrange(35, 80, 5) for _ in range(2)]
        if clock + 2 * block + sum(turns) <= first + 1260:
            legs += [(hub, spoke, clock, block), (spoke, hub, clock + block + turns[0], block)]
            clock += 2 * block + sum(turns)
    flights = []
    for day in days:
        noon = datetime.combine(day, time(12), ZoneInfo(airports()[hub].time_zone)).astimezone(UTC)
        for index, (origin, dest, minutes, block) in enumerate(legs):
            departure = noon + (minutes - 720) * MINUTE
            local_day = departure.astimezone(ZoneInfo(airports()[origin].time_zone)).date()
            number, tail = 100 + 20 * aircraft + index, f"N{100 + aircraft}Z{'ABC'[int(carrier[1]) - 1]}"
            if local_day in days:
                flights.append(Flight(local_day, carrier, number, tail, origin, dest, departure, block))
    return flights


def _storms(rng: random.Random, days: list[date]) -> list[Storm]:
    """Local storms at random, and one that covers the hubs for a day, two thirds of the way through."""
    midnights = [datetime.combine(day, time(), UTC) for day in days]
    storms = []
    for midnight in midnights:
        for airport in AIRPORTS:
            if rng.random() < 0.08:
                start = midnight + rng.randrange(1440) * MINUTE
                storms.append(Storm(airport, start, start + rng.randrange(120, 420) * MINUTE, rng.uniform(0.3, 0.8)))
    largest = midnights[2 * len(days) // 3] + timedelta(hours=13)
    return storms + [Storm(hub, largest, largest + timedelta(hours=12), 0.95) for hub in HUBS.values()]


def _fly(rng: random.Random, world: World) -> None:
    ready: dict[str, tuple[datetime, str]] = {}  # when and where each aircraft can next leave
    runway_free: dict[str, datetime] = {}
    for flight in world.flights:
        due = flight.sched_dep
        storm = world.storm_strength(flight.origin, due)
        if rng.random() < 0.004 + 0.35 * storm**3:
            flight.cancellation_code = "B" if storm else "A"
            flight.tail = flight.tail if rng.random() < 0.5 else ""
            continue
        if ready.get(flight.tail, (due,))[0] - due > 45 * MINUTE and rng.random() < 0.3:
            _swap(flight, ready)
        inherited = max(0, (ready.get(flight.tail, (due,))[0] - due) // MINUTE)
        slow_turn = rng.expovariate(1 / 35) if rng.random() < 0.13 else rng.gauss(-3, 3)
        off_block = due + round(max(inherited + max(0, slow_turn), slow_turn) if inherited else slow_turn) * MINUTE
        if storm:
            # A storm spaces departures out, so they queue.
            slot = max(due, runway_free.get(flight.origin, due)) + round(40 * storm**2) * MINUTE
            runway_free[flight.origin] = slot
            flight.weather_min = max(0, (slot - off_block) // MINUTE)
            off_block = max(off_block, slot)
        holding = world.storm_strength(flight.dest, off_block + flight.block_min * MINUTE)
        flight.inherited_min, flight.dep_delay = inherited, (off_block - due) // MINUTE
        flight.is_diverted = rng.random() < 0.001 + 0.05 * holding
        en_route = max(-25, round(rng.gauss(-5, 7) + 35 * holding)) + 150 * flight.is_diverted
        flight.arr_delay = flight.dep_delay + en_route
        ready[flight.tail] = (off_block + (flight.block_min + en_route + TURN_MIN) * MINUTE, flight.dest)


def _swap(flight: Flight, ready: dict[str, tuple[datetime, str]]) -> None:
    """Give the leg to the carrier's aircraft that is ready soonest at that airport."""
    available = [tail for tail, (_, place) in ready.items() if place == flight.origin and tail[-1] == flight.tail[-1]]
    flight.tail = min(available, key=lambda tail: ready[tail][0], default=flight.tail)
