"""How other flights were going at the cutoff: those leaving an airport, and those bound for it."""

from tests.features.reference.arithmetic import DAY, HOUR, clamp, mean
from tests.features.reference.flights import departed, landed, past
from tests.features.reference.rotation import earlier_legs

OF_ALL_DEPARTURES = ("mean_delay_1h_min", "mean_delay_3h_min", "late_share_24h", "overdue_count", "cancelled_3h_count")
PRESSURE = ("own_delay_3h_min", "own_delay_24h_min", "overdue_share")
OF_ALL_INBOUNDS = ("mean_delay_min", "held_share", "late_ratio")


def traffic_inputs(flights, flight, cutoff):
    inbound = earlier_legs(flight)[0]

    def others(**wanted):
        """A flight that is overdue at its own cutoff does not count for itself."""
        return [leg for leg in flights.where(**wanted) if leg is not flight]

    origin = departure_measures(others(origin=flight.origin), cutoff)
    dest = departure_measures(flights.where(origin=flight.dest), cutoff)
    carrier = departure_measures(others(carrier=flight.carrier), cutoff)
    hub = departure_measures(others(carrier=flight.carrier, origin=flight.origin), cutoff)
    upline = departure_measures(others(origin=inbound.origin), cutoff) if inbound else dict.fromkeys(origin)
    to_origin = inbound_measures(flights.where(dest=flight.origin), cutoff)
    to_dest = inbound_measures(others(dest=flight.dest), cutoff)
    to_hub = inbound_measures(flights.where(carrier=flight.carrier, dest=flight.origin), cutoff)
    return {
        **named("origin", origin, *OF_ALL_DEPARTURES, *PRESSURE, "delay_past_hour_min"),
        **named("dest", dest, *OF_ALL_DEPARTURES),
        **named("carrier", carrier, *OF_ALL_DEPARTURES, *PRESSURE),
        **named("hub", hub, *OF_ALL_DEPARTURES, *PRESSURE),
        **named("upline", upline, "mean_delay_1h_min", "own_delay_3h_min", "overdue_share"),
        **named("to_origin", to_origin, *OF_ALL_INBOUNDS, "own_delay_min", "lost_min", "awaited_count"),
        **named("to_dest", to_dest, *OF_ALL_INBOUNDS, "own_delay_min", "lost_min"),
        **named("to_hub", to_hub, *OF_ALL_INBOUNDS, "awaited_count", "late_count"),
    }


def named(prefix, measures, *names):
    return {f"{prefix}_{name}": measures[name] for name in names}


def damped_share(part, whole):
    """The 2 keeps a share of very few flights low."""
    return part / (whole + 2)


def departure_measures(flights, cutoff):
    past_day = departed(flights, *past(DAY, cutoff))
    past_3_hours = departed(past_day, *past(3 * HOUR, cutoff))
    past_hour = departed(past_day, *past(HOUR, cutoff))
    overdue = [leg for leg in flights if leg.sched_dep <= cutoff < leg.waits_until]
    cancelled = [leg for leg in flights if leg.is_cancelled and cutoff - 3 * HOUR < leg.cancelled_at <= cutoff]
    return {
        "mean_delay_1h_min": mean(leg.capped_delay for leg in past_hour),
        "mean_delay_3h_min": mean(leg.capped_delay for leg in past_3_hours),
        "delay_past_hour_min": sum(max(leg.dep_delay, 0) for leg in past_hour),
        "late_share_24h": mean(leg.is_late for leg in past_day),
        "own_delay_3h_min": mean(leg.own_delay for leg in past_3_hours),
        "own_delay_24h_min": mean(leg.own_delay for leg in past_day),
        "overdue_count": len(overdue),
        "overdue_share": damped_share(len(overdue), len(past_hour) + len(overdue)),
        "cancelled_3h_count": len(cancelled),
    }


def inbound_measures(flights, cutoff):
    """These are taken every five minutes, so a cutoff sees them as they stood up to four minutes before."""
    now = cutoff - cutoff % 5
    departures = departed(flights, *past(2 * HOUR, now))
    arrivals = landed(flights, *past(2 * HOUR, now))
    unfinished = [leg for leg in flights if leg.sched_dep <= now < leg.expected_until]
    held = [leg for leg in unfinished if leg.sched_dep + 15 <= now < leg.waits_until]
    # These were still on the gate 20 minutes after they were due out, and may have left since.
    late = [leg for leg in unfinished if leg.sched_dep + 20 <= now and leg.sched_dep + 20 < leg.waits_until]
    awaited = [leg for leg in unfinished if leg.sched_arr + 10 <= now]
    return {
        "mean_delay_min": mean(leg.capped_delay for leg in departures),
        "own_delay_min": mean(leg.own_delay for leg in departures),
        "lost_min": mean(clamp(leg.arr_delay - leg.dep_delay, -40, 60) for leg in arrivals),
        "held_share": damped_share(len(held), len(departures) + len(held)),
        "late_ratio": damped_share(len(late), len(departures) + len(held)),
        "late_count": len(late),
        "awaited_count": len(awaited),
    }
