"""A flight, the minute at which each of its events became known, and the measures that several inputs average."""

from dataclasses import dataclass, replace
from functools import cached_property

from tests.features.reference.airports import distance_km, local_time
from tests.features.reference.arithmetic import HOUR, clamp, first_known, has_happened, known, latest, plus


@dataclass(eq=False)
class Flight:
    carrier: str
    number: int
    origin: str
    dest: str
    sched_dep: int
    sched_block: int
    tail: str | None = None
    dep_delay: int | None = None
    taxi_out: int | None = None
    arr_delay: int | None = None
    is_cancelled: bool = False
    is_diverted: bool = False
    previous: Flight | None = None  # Flights fills this in.

    def __post_init__(self):
        local = local_time(self.origin, self.sched_dep)
        self.date = local.date()
        self.local_minute = local.hour * HOUR + local.minute
        self.shift = local.hour // 2
        self.key = (self.date, self.carrier, self.number, self.origin, self.dest)
        self.distance_km = round(distance_km(self.origin, self.dest))
        self.sched_arr = self.sched_dep + self.sched_block
        self.sched_dep_hour = self.sched_dep // HOUR
        self.sched_arr_hour = self.sched_arr // HOUR
        self.off_block = plus(self.sched_dep, self.dep_delay)
        self.wheels_off = plus(self.off_block, self.taxi_out)
        self.on_block = plus(self.sched_arr, self.arr_delay)
        self.cancelled_at = latest(self.sched_dep, self.off_block) + HOUR if self.is_cancelled else None
        # A flight stops waiting on the gate when it leaves, or when its cancellation becomes known.
        self.waits_until = first_known(self.off_block, self.cancelled_at)
        # Any leg that is not in by this time counts as diverted, whatever became of it.
        self.presumed_diverted_at = plus(self.off_block, self.sched_block + 3 * HOUR)
        self.expected_until = min(known([self.on_block, self.cancelled_at, self.presumed_diverted_at]), default=None)

    @property
    def is_late(self):
        return self.dep_delay > 15

    @property
    def capped_delay(self):
        return min(self.dep_delay, 180)

    @property
    def usual_delay(self):
        return clamp(self.dep_delay, -10, 30)

    @cached_property
    def aircraft_in_at(self):
        """When the aircraft came in, if its previous leg ended here before this one left."""
        inbound = self.previous
        if inbound and inbound.dest == self.origin and has_happened(inbound.on_block, self.off_block):
            return inbound.on_block
        return None

    @cached_property
    def own_delay(self):
        """The delay counted from 30 minutes after the aircraft came in, or from the schedule if that is later."""
        could_leave = latest(self.sched_dep, plus(self.aircraft_in_at, 30))
        return clamp(self.off_block - could_leave, -10, 45)

    @cached_property
    def quick_turn(self):
        """The time on the ground, where a late arrival left less than 30 minutes to the scheduled departure."""
        if self.aircraft_in_at is None or self.previous.arr_delay <= 0 or self.sched_dep - self.aircraft_in_at >= 30:
            return None
        return clamp(self.off_block - self.aircraft_in_at, 10, 90)

    @cached_property
    def tight_turn_delay(self):
        """The delay, where the aircraft came in 30 to 50 minutes before the scheduled departure."""
        if self.aircraft_in_at is None or not 30 <= self.sched_dep - self.aircraft_in_at <= 50:
            return None
        return clamp(self.dep_delay, -10, 45)


class Flights:
    """Flights in order of scheduled departure, each linked to its aircraft's previous leg, cancelled or not."""

    def __init__(self, flights):
        self.all, self._matches = [], {}
        last_legs = {}
        for flight in sorted(flights, key=lambda flight: (flight.sched_dep, flight.key)):
            # Two carriers can report the same fleet number as a tail.
            aircraft = (flight.carrier, flight.tail)
            self.all.append(replace(flight, previous=last_legs.get(aircraft)))
            if flight.tail:
                last_legs[aircraft] = self.all[-1]

    def where(self, **wanted):
        """The flights that have these values. As in SQL, None matches nothing."""
        question = tuple(wanted.items())
        if question not in self._matches:
            matches = self.all
            for name, value in question:
                matches = [flight for flight in matches if value is not None and getattr(flight, name) == value]
            self._matches[question] = matches
        return self._matches[question]


def departed(flights, first, last):
    """Those that left the gate between two minutes, both included. One that was cancelled afterwards still counts."""
    return [flight for flight in flights if flight.off_block is not None and first <= flight.off_block <= last]


def landed(flights, first, last):
    return [flight for flight in flights if flight.on_block is not None and first <= flight.on_block <= last]


def past(minutes, cutoff):
    """The first and last minute of a window that ends with the cutoff."""
    return cutoff - minutes + 1, cutoff
