"""When the aircraft should be ready, by turn and flight times that are learned from the last 14 days."""

from tests.features.reference.arithmetic import first_known, has_happened, latest, minus, plus
from tests.features.reference.history import usual_quick_turn, usual_route_times
from tests.features.reference.rotation import MADE_UP_EN_ROUTE, earlier_legs

DEFAULT_TURN = 40
SOONEST_ARRIVAL = 3  # A leg that is not in yet needs at least this many more minutes.


def readiness_inputs(flights, flight, cutoff):
    inbound, second, third, fourth = earlier_legs(flight)
    # An airport without quick turns takes those of the carrier's whole network in this flight's two-hour shift.
    shift = flights.where(carrier=flight.carrier, shift=flight.shift)
    carrier_turn = first_known(usual_quick_turn(shift, cutoff), DEFAULT_TURN)

    def turn_before(leg):
        hub = flights.where(carrier=leg.carrier, origin=leg.origin)
        return first_known(usual_quick_turn(hub, cutoff), carrier_turn)

    def route_times(leg):
        return usual_route_times(flights, leg, cutoff) if leg else (None, None)

    # Only the last two legs get their route's times, and only the inbound gets its own airport's turn.
    turn = turn_before(flight)
    inbound_turn = turn_before(inbound) if inbound else None
    inbound_block, inbound_from_wheels_off = route_times(inbound)
    fourth_in = likely_arrival(fourth, None, carrier_turn, cutoff)
    third_in = likely_arrival(third, fourth_in, carrier_turn, cutoff)
    second_in = likely_arrival(second, third_in, carrier_turn, cutoff, *route_times(second))
    inbound_in = likely_arrival(inbound, second_in, inbound_turn, cutoff, inbound_block, inbound_from_wheels_off)
    inbound_ready = plus(second_in, inbound_turn)
    # An inbound that is known to be cancelled is still estimated, as if it were overdue.
    inbound_out = inbound and likely_departure(inbound, inbound_ready, cutoff)
    return {
        "quick_turn_min": turn,
        "ready_delay_min": minus(plus(inbound_in, turn), flight.sched_dep),
        "inbound_ready_delay_min": inbound and minus(inbound_ready, inbound.sched_dep),
        "inbound_likely_dep_delay_min": inbound and inbound_out - inbound.sched_dep,
        "inbound_due_in_min": minus(inbound_in, cutoff),
        "inbound_padding_min": inbound and minus(inbound.sched_block, inbound_block),
    }


def likely_departure(leg, ready, cutoff):
    if has_happened(leg.off_block, cutoff):
        return leg.off_block
    overdue = cutoff - leg.sched_dep
    if overdue > 0:
        # The longer a leg is overdue, the longer it tends to stay.
        return latest(cutoff + min(8 + overdue // 4, 30), ready)
    return latest(leg.sched_dep, ready)


def likely_arrival(leg, arrival_before, turn, cutoff, usual_block=None, usual_from_wheels_off=None):
    if leg is None:
        return None
    if has_happened(leg.cancelled_at, cutoff):
        return arrival_before
    if has_happened(leg.on_block, cutoff):
        return leg.on_block
    if has_happened(leg.wheels_off, cutoff) and usual_from_wheels_off is not None:
        return max(leg.wheels_off + usual_from_wheels_off, cutoff + SOONEST_ARRIVAL)
    departure = likely_departure(leg, plus(arrival_before, turn), cutoff)
    block = first_known(usual_block, leg.sched_block - MADE_UP_EN_ROUTE)
    # A leg with no taxi-out time is never seen to take off, so its whole flight lies ahead until it lands.
    return max(departure + block, cutoff + first_known(usual_from_wheels_off, SOONEST_ARRIVAL))
