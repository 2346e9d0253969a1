"""How long flights take between their gates: what is usual, and how the latest arrivals compare with that."""

from functools import cache
from math import atan2, floor, pi

from tests.features.reference.airports import AIRPORTS
from tests.features.reference.arithmetic import DAY, HOUR, clamp, mean
from tests.features.reference.flights import landed, past
from tests.features.reference.history import last_14_operating_days


def en_route_inputs(flights, flight, cutoff):
    now, fortnight = cutoff - cutoff % 5, last_14_operating_days(cutoff)
    flown = flights.where(is_diverted=False)
    usual = mean(block(leg) for leg in landed(route_of(flights, flight), *fortnight))
    service = flights.where(carrier=flight.carrier, number=flight.number, origin=flight.origin, dest=flight.dest)
    from_origin, to_dest = (
        flights.where(is_diverted=False, **{end: getattr(flight, end)}) for end in ("origin", "dest")
    )
    between = [leg for leg in from_origin if leg.dest == flight.dest]
    same_winds = [leg for leg in landed(flown, *past(DAY, now)) if corridor(leg) == corridor(flight)]

    def compared(legs, hours):
        """The block time and the usual one, of each recent arrival whose route has a usual one."""
        pairs = ((block(leg), usual_block(flights, leg)) for leg in landed(legs, *past(hours * HOUR, now)))
        return [(took, usually) for took, usually in pairs if usually is not None]

    def excess(legs, hours):
        return mean(took - usually for took, usually in compared(legs, hours))

    def wind(hours):
        share = excess(same_winds, hours)
        return share and share / mean(usually for _, usually in compared(same_winds, hours)) * flight.sched_block

    def at_that_hour(legs, time):
        wanted = getattr(flight, time) % DAY // 120
        return mean(lost(leg) for leg in landed(legs, *fortnight) if getattr(leg, time) % DAY // 120 == wanted)

    airborne = [leg for leg in flights.where(origin=flight.origin) if leg.wheels_off is not None]
    return {
        "route_lost_min": None if usual is None else usual - flight.sched_block,
        "record_lost_min": mean(lost(leg) for leg in landed(service, *past(20 * DAY, cutoff))),
        "origin_hour_usual_lost_min": at_that_hour(from_origin, "sched_dep"),
        "dest_hour_usual_lost_min": at_that_hour(to_dest, "sched_arr"),
        "route_excess_6h_min": excess(between, 6),
        "route_excess_24h_min": excess(between, 24),
        "wind_excess_6h_min": wind(6),
        "wind_excess_24h_min": wind(24),
        "from_origin_excess_2h_min": excess(from_origin, 2),
        "to_dest_excess_2h_min": excess(to_dest, 2),
        "to_dest_excess_24h_min": excess(to_dest, 24),
        "origin_taxi_out_1h_min": mean(
            min(leg.taxi_out, 90) for leg in airborne if cutoff - HOUR < leg.wheels_off <= cutoff
        ),
    }


def route_of(flights, leg):
    return flights.where(carrier=leg.carrier, origin=leg.origin, dest=leg.dest, is_diverted=False)


def block(leg):
    return clamp(leg.on_block - leg.off_block, leg.sched_block - 45, leg.sched_block + 45)


def lost(leg):
    return clamp(leg.arr_delay - leg.dep_delay, -40, 60)


@cache
def usual_block(flights, leg):
    """On its route, as that stood when it arrived, rounded down."""
    usual = mean(block(each) for each in landed(route_of(flights, leg), *last_14_operating_days(leg.on_block)))
    return None if usual is None else floor(usual + 1e-9)


def corridor(leg):
    a, b = AIRPORTS[leg.origin], AIRPORTS[leg.dest]
    heading = round(atan2(b.latitude - a.latitude, 0.8 * (b.longitude - a.longitude)) / (pi / 4)) % 8
    return floor((a.latitude + b.latitude) / 18), floor((a.longitude + b.longitude) / 30), heading
